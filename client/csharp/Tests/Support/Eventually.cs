using System.Diagnostics;

namespace Ambit.Tests;

internal static class Eventually
{
    // Tries again for as long as the call fails in that way.
    public static void Run(Action call, StatusCode meanwhile)
    {
        for (var clock = Stopwatch.StartNew(); ; Thread.Sleep(10))
        {
            try
            {
                call();
                return;
            }
            catch (AmbitException error) when (error.Code == meanwhile && clock.Elapsed < Fixture.Patience)
            {
            }
        }
    }
}
