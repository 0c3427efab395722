using System.Diagnostics;

namespace Ambit.Tests;

internal static class RecoveryTests
{
    public static void AWriterAndAGatewaySurviveARestart()
    {
        using var server = new Server();
        using var f = new Fixture(server.Address, "arena");
        using var gatewayClient = new Client(server.Address);
        using Subscription gateway = gatewayClient.Subscribe("arena");
        f.Put(1, 1);
        f.Put(2, 2);
        var own = new Heard(f.Tick.AddWatch(7, Sphere((0, 0, 0), 10)));
        Check.That(!f.Run().Recovered);
        var followed = new Heard(gateway.Follow(7));
        gateway.Receive(Fixture.Patience).Dispose();
        Check.Equal((own.Take(), followed.Take()), ("+1 +2", "+1 +2"));
        ulong epoch = f.World.Epoch;

        server.Kill();
        f.Tick.Move(2, (50, 0, 0));
        f.Put(3, 3);
        var addedMeanwhile = new Heard(f.Tick.AddWatch(Sphere((50, 0, 0), 1)));
        Check.Fails(StatusCode.Unavailable, "", () => f.Run());
        server.Start();

        Eventually.Run(() => Check.That(f.Run().Recovered), StatusCode.Unavailable);
        Check.Same<ulong>(f.Select(Everything), [1, 2, 3]);
        Check.Equal((own.Take(), addedMeanwhile.Take()), ("-2 +3", "+2"));
        Check.That(f.World.Epoch != epoch);
        Eventually.Run(() => Check.That(gateway.Receive(Fixture.Patience).IsReset), StatusCode.Unavailable);
        Check.Equal(followed.Take(), "-2 +3");
    }

    public static void ALevelSurvivesARestart()
    {
        using var server = new Server();
        using var f = new Fixture(server.Address, "arena");
        f.Tick.DefineGeometry(Geometry.HeightField("land", new double[4], columns: 2, cell: 10));
        f.Tick.UpsertObstacles(new ObstacleColumns([1, 2]) { Geometries = ["land"] });
        f.Tick.SetHeights("land", column: 0, row: 0, columns: 2, new float[] { 3, 3, 3, 3 });
        f.Run().Dispose();

        server.Kill();
        f.Tick.MoveObstacle(2, (50, 0, 1));
        Check.Fails(StatusCode.Unavailable, "", () => f.Run());
        server.Start();

        Eventually.Run(() => Check.That(f.Run().Recovered), StatusCode.Unavailable);
        QueryTicket ground = f.Tick.Ask(Query.Ground(Each.Of(new double[] { 5, 2, 9, 55, 2, 9 })));
        using Reply reply = f.Run();
        Check.Same(reply[ground][0].GroundHeights, [3.0]);
        Check.Same(reply[ground][1].GroundHeights, [4.0]);
        Check.Equal(f.Client.GetWorldInfo("arena").Obstacles, 2L);
    }

    public static void AnOutageLeavesOutOnlyWhatIsBadAndCountsLaps()
    {
        static (double, double, double) OnRing(double turns) =>
            (50 * Math.Cos(Math.Tau * turns), 50 * Math.Sin(Math.Tau * turns), 0);
        using var server = new Server();
        using var f = new Fixture(server.Address, "arena");
        double[] points =
            [.. Enumerable.Range(0, 64).Select(i => OnRing(i / 64.0)).SelectMany(p => new[] { p.Item1, p.Item2 })];
        f.Tick.DefineBody(new Body("hull", new double[3], new[] { 1.0 }));
        f.Tick.DefineTrack(new Track("ring") { Points = points, Left = new[] { 5.0 }, Right = new[] { 5.0 } });
        f.Put(1, 50);
        f.Tick.SetBody(1, "hull");
        f.Tick.PutOnTrack(1, "ring");
        f.Run().Dispose();

        server.Kill();
        f.Tick.SetBody(1, "hul");
        Watch bad = f.Tick.AddWatch(Expression("nonsense"));
        for (int step = 1; step <= 402; ++step)
        {
            f.Tick.Move(1, OnRing(step / 20.0));
            Check.Fails(StatusCode.Unavailable, "", () => f.Run());
        }
        server.Start();

        Eventually.Run(() => Check.That(f.Run().LeftOut.Single().Contains("hul")), StatusCode.Unavailable);
        QueryTicket car = f.Tick.Ask(Query.In(Everything).With(Columns.Bodies | Columns.Places));
        using Reply reply = f.Run();
        Check.That(reply.LeftOut.Count == 0 && bad.HasEnded);
        Check.Equal(reply[car][0].GetBody(0), "hull");
        Check.That(Math.Abs(reply[car][0].TrackDistances[0] / 65536.0 - 20.1) < 1e-3);
    }

    public static async Task AWorldMayStartBeforeItsServer()
    {
        using var server = new Server(started: false);
        using var f = new Fixture(server.Address, "arena", new() { StartOffline = true });
        f.Put(1, 0);
        Check.Equal((await Check.ThrowsAsync<AmbitException>(f.World.RunAsync(f.Tick))).Code, StatusCode.Unavailable);
        f.Tick.Clear();
        server.Start();
        Eventually.Run(() => Check.Same<ulong>(f.Select(Everything), [1]), StatusCode.Unavailable);
    }

    public static void ASuccessorFindsOnlyWhatANormalExitLeft()
    {
        foreach ((string ending, long left) in new[] { ("return", 1L), ("exit", 1L), ("kill", 0L) })
        {
            using var server = new Server();
            using Process game = Process.Start(
                Environment.ProcessPath!, [typeof(RecoveryTests).Assembly.Location, "play", server.Address, ending]);
            game.WaitForExit();
            using var client = new Client(server.Address);
            Check.Equal(client.GetWorldInfo("arena").Entities, 1L);
            using var successor = new Fixture(server.Address, "arena");
            Check.Equal(client.GetWorldInfo("arena").Entities, left);
        }
    }

    // A game that never disposes of its world.
    internal static int Play(string address, string ending)
    {
        var f = new Fixture(address, "arena");
        f.Put(1, 0);
        f.Run();
        if (ending == "exit") Environment.Exit(0);
        if (ending == "kill") Process.GetCurrentProcess().Kill();
        GC.KeepAlive(f);
        return 0;
    }

    public static void WithoutRecoveryTheWorldIsLost()
    {
        using var server = new Server();
        using var f = new Fixture(server.Address, "arena", new() { Recover = false });
        f.Run().Dispose();
        server.Kill();
        server.Start();
        Check.Fails(StatusCode.NotFound, "world", () => Eventually.Run(() => f.Run(), StatusCode.Unavailable));
    }
}
