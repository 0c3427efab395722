using System.Collections.Concurrent;
using System.Reflection;

namespace Ambit.Tests;

// Runs each public static method of each class whose name ends in Tests. One that takes a Fixture gets a new one.
internal static class Runner
{
    public static int Run(string filter)
    {
        MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Where(test => Name(test).Contains(filter, StringComparison.Ordinal))
            .ToArray();
        using var server = new Server();
        int failed = 0;
        foreach (MethodInfo test in tests)
        {
            try
            {
                using Fixture? fixture = test.GetParameters().Length == 0 ? null
                    : new Fixture(server.Address, Name(test));
                object[] arguments = fixture == null ? [] : [fixture];
                object? Invoke() => test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null);
                GameThread.Run(() => Invoke() as Task ?? Task.CompletedTask);
            }
            catch (Exception exception)
            {
                Console.WriteLine($"FAILED {Name(test)}: {exception}");
                ++failed;
            }
        }
        Console.WriteLine($"{tests.Length - failed} of {tests.Length} C# tests passed");
        return failed == 0 && tests.Length > 0 ? 0 : 1;
    }

    private static string Name(MethodInfo test) => $"{test.DeclaringType!.Name}.{test.Name}";
}

// Brings every await back to one thread, as an engine does.
internal sealed class GameThread : SynchronizationContext
{
    private readonly BlockingCollection<Action> _queue;

    private GameThread(BlockingCollection<Action> queue) => _queue = queue;

    public static void Run(Func<Task> start)
    {
        var queue = new BlockingCollection<Action>();
        SetSynchronizationContext(new GameThread(queue));
        Task task = start();
        task.ContinueWith(_ => queue.Add(() => { }), TaskScheduler.Default);
        while (!task.IsCompleted)
        {
            if (!queue.TryTake(out Action? next, Fixture.Patience)) throw new TimeoutException("the test is stuck");
            next();
        }
        task.GetAwaiter().GetResult();
    }

    public override void Post(SendOrPostCallback d, object? state) => _queue.Add(() => d(state));
}
