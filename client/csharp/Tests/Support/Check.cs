using System.Runtime.CompilerServices;

namespace Ambit.Tests;

internal static class Check
{
    public static void That(bool condition, [CallerArgumentExpression(nameof(condition))] string what = "")
    {
        if (!condition) throw new InvalidDataException($"not so: {what}");
    }

    public static void Equal<T>(T got, T expected, [CallerArgumentExpression(nameof(got))] string what = "") =>
        That(EqualityComparer<T>.Default.Equals(got, expected), $"{what} is {expected}, but is {got}");

    public static void Same<T>(
        ReadOnlySpan<T> got, T[] expected, [CallerArgumentExpression(nameof(got))] string what = "") =>
        Equal(string.Join(", ", got.ToArray()), string.Join(", ", expected), what);

    public static T Throws<T>(Action call, [CallerArgumentExpression(nameof(call))] string what = "")
        where T : Exception
    {
        try
        {
            call();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new InvalidDataException($"no {typeof(T).Name} from {what}");
    }

    public static async Task<T> ThrowsAsync<T>(Task task) where T : Exception
    {
        await task.ConfigureAwait(
            ConfigureAwaitOptions.SuppressThrowing | ConfigureAwaitOptions.ContinueOnCapturedContext);
        return Throws<T>(task.GetAwaiter().GetResult);
    }

    public static void Fails(
        StatusCode code, string says, Action call, [CallerArgumentExpression(nameof(call))] string what = "")
    {
        AmbitException error = Throws<AmbitException>(call, what);
        That(
            error.Code == code && error.Message.Contains(says, StringComparison.OrdinalIgnoreCase),
            $"{what} gives {code} and \"{says}\", but gives {error.Code}: {error.Message}");
    }
}
