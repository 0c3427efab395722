namespace Ambit.Tests;

internal static class AsyncTests
{
    public static async Task EventsAreRaisedOnTheCallersContext()
    {
        using var server = new Server();
        using var f = new Fixture(server.Address, "arena");
        using Subscription gateway = await f.Client.SubscribeAsync("arena");
        var threads = new List<int>();
        gateway.AddWatch(Everything).Entered += (_, _) => threads.Add(Environment.CurrentManagedThreadId);
        (await gateway.ReceiveAsync()).Dispose();
        f.Put(1, 0);
        f.Tick.AddWatch(Everything).Entered += (_, _) => threads.Add(Environment.CurrentManagedThreadId);

        Task<Update> update = gateway.ReceiveAsync();
        Task<Reply> reply;
        using (server.Pause())
        {
            reply = f.World.RunAsync(f.Tick);
            Check.Throws<InvalidOperationException>(() => f.World.TryReceive(out _));
        }
        (await reply).Dispose();
        (await update).Dispose();
        Check.Same<int>(threads.ToArray(), [Environment.CurrentManagedThreadId, Environment.CurrentManagedThreadId]);
    }

    public static async Task LateAndCancelledTicksLoseNoEvent()
    {
        using var server = new Server();
        using var f = new Fixture(server.Address, "arena");
        var heard = new Heard(f.Tick.AddWatch(7, Everything));
        f.Run().Dispose();
        using (server.Pause())
        {
            f.Put(1, 0);
            Task late = f.World.RunAsync(f.Tick, TimeSpan.FromMilliseconds(20));
            Check.Equal((await Check.ThrowsAsync<AmbitException>(late)).Code, StatusCode.DeadlineExceeded);

            using var cancel = new CancellationTokenSource();
            f.Put(2, 0);
            Task cancelled = f.World.RunAsync(f.Tick, cancel.Token);
            cancel.Cancel();
            await Check.ThrowsAsync<OperationCanceledException>(cancelled);
            Check.Equal(f.World.InFlight, 0);
        }
        f.Put(3, 0);
        using Reply reply = await f.World.RunAsync(f.Tick);
        Check.Equal(heard.Take(), "+1 +2 +3");
        Check.Same<ulong>(Entered(reply), [1, 2, 3]);
    }

    public static async Task CancellingAReceiveLosesNothing(Fixture f)
    {
        f.Tick.SetFrame(1);
        f.Send();
        await Check.ThrowsAsync<OperationCanceledException>(
            f.World.ReceiveAsync(new CancellationToken(canceled: true)));
        await Check.ThrowsAsync<InvalidOperationException>(f.World.RunAsync(f.Tick));
        using Reply reply = await f.World.ReceiveAsync();
        Check.Equal(reply.Frame, 1UL);
        Check.Equal(
            (await Check.ThrowsAsync<AmbitException>(f.World.ReceiveAsync())).Code, StatusCode.FailedPrecondition);
    }

    public static async Task DisposingEndsAWait(Fixture f)
    {
        Subscription awaited = f.Client.Subscribe(f.World.Name), blocked = f.Client.Subscribe(f.World.Name);
        Task[] waits = [awaited.ReceiveAsync(), Task.Run(() => blocked.Receive(Timeout.InfiniteTimeSpan))];
        await Task.Delay(20);
        awaited.Dispose();
        blocked.Dispose();
        foreach (Task wait in waits) await Check.ThrowsAsync<ObjectDisposedException>(wait);
    }

    public static async Task AClientsCallsCanBeCancelledAndFail(Fixture f)
    {
        using var absent = new Server(started: false);
        using var client = new Client(absent.Address, new() { WaitForServer = true, Timeout = Fixture.Patience });
        using var cancel = new CancellationTokenSource(20);
        await Check.ThrowsAsync<OperationCanceledException>(
            client.CreateWorldAsync("arena", cancellationToken: cancel.Token));

        await f.Client.DeleteWorldAsync(f.World.Name);
        Check.Equal((await Check.ThrowsAsync<AmbitException>(f.Client.GetWorldInfoAsync(f.World.Name))).Code,
            StatusCode.NotFound);
        Check.Equal(
            (await f.Client.GetServerInfoAsync()).Version, typeof(Client).Assembly.GetName().Version!.ToString(3));
    }

    private static ulong[] Entered(Reply reply)
    {
        var ids = new List<ulong>();
        foreach (WatchEvent change in reply.Events)
        {
            if (change is { Key: 7, Change: Change.Entered }) ids.Add(change.Id);
        }
        return [.. ids];
    }
}
