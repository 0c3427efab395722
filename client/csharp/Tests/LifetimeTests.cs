using System.Numerics;
using System.Runtime.CompilerServices;

namespace Ambit.Tests;

internal static class LifetimeTests
{
    public static void UseAfterDisposeThrows(Fixture f)
    {
        static void Gone(Action use) => Check.Throws<ObjectDisposedException>(use);
        var tracker = new ContactTracker(f.World);
        Subscription gateway = f.Client.Subscribe(f.World.Name);
        f.Put(1, 0);
        Watch watch = f.Tick.AddWatch(Everything);
        QueryTicket ticket = f.Tick.Ask(Everything);
        Reply reply = f.Run();
        Answers answers = reply[ticket];
        Answer answer = answers[0];
        gateway.Follow(watch.Key);
        Update update = gateway.Receive(Fixture.Patience);

        foreach (IDisposable each in new IDisposable[] { reply, reply, update, watch, watch, tracker }) each.Dispose();
        Gone(() => _ = reply.Version);
        Gone(() => _ = reply.Events);
        Gone(() => _ = reply[ticket]);
        Gone(() => _ = answers[0]);
        Gone(() => _ = answer.Ids);
        Gone(() => _ = answer.Positions);
        Gone(() => _ = update.Moved);
        Gone(() => _ = watch.Members);
        Gone(() => f.Tick.ChangeWatch(watch, Nothing));
        Gone(() => f.Tick.Ask(tracker));
        Gone(() => _ = tracker.Touching);

        f.Client.Dispose();
        Gone(() => f.Client.ListWorlds());
        Check.Same<ulong>(f.Select(Everything), [1]);

        f.Tick.Dispose();
        Gone(() => f.Put(2, 0));
        Gone(() => f.World.Run(f.Tick));

        using Tick tick = f.World.NewTick();
        foreach (IDisposable each in new IDisposable[] { f.World, gateway, gateway }) each.Dispose();
        Gone(() => f.World.Send(tick));
        Gone(() => f.World.TryReceive(out _));
        Gone(() => gateway.Follow(1));
        Gone(() => gateway.TryReceive(out _));
    }

    public static void SpansOutliveLaterTicksTheWorldAndTheCollector(Fixture f)
    {
        ulong[] ids = Enumerable.Range(0, 20_000).Select(id => (ulong)id).ToArray();
        f.Tick.Upsert(new EntityColumns(ids) { Positions = new Vector3[ids.Length] });
        ReadOnlySpan<ulong> kept = IdsOfAForgottenReply(f);
        Collect();
        f.Tick.Remove(0);
        Check.Equal(f.Select(Everything).Length, ids.Length - 1);
        f.World.Dispose();
        Collect();
        Check.That(kept.SequenceEqual(ids));
    }

    public static void AWatchIsKeptUntilItEndsAndNoLonger(Fixture f)
    {
        f.Put(1, 0);
        (WeakReference watch, Heard heard) = AddAForgottenWatch(f);
        f.Run().Dispose();
        Collect();
        f.Put(2, 1);
        f.Run().Dispose();
        Check.Equal(heard.Take(), "+2");

        f.Tick.Remove(1);
        f.Run().Dispose();
        f.Run().Dispose();
        Collect();
        Check.Equal((heard.Take(), watch.IsAlive), ("-2 end", false));
    }

    public static void ThreadsMayShareATickAndAReply(Fixture f)
    {
        const int Count = 4000;
        Parallel.For(0, Count, i => f.Put((ulong)i, i));
        ulong[] ids = Enumerable.Range(0, Count).Select(id => (ulong)id).ToArray();
        QueryTicket ticket = f.Tick.Ask(Query.In(Around(0)).IncludeAnchor().ForEach(ids).With(Columns.Positions));
        using Reply reply = f.Run();
        Parallel.For(0, Count, i => Check.Same(reply[ticket][i].Positions, [i, 0.0, 0.0]));
    }

    public static void GarbageDoesNotGrowWithEntitiesQuestionsOrEvents(Fixture f)
    {
        long few = GarbageOfATick(f, 8), many = GarbageOfATick(f, 400);
        Check.Equal(many, few);
        Check.That(few <= 256, $"a tick allocates little, but it is {few} bytes");
    }

    // Entities stand in pairs, which meet and part in turn.
    private static long GarbageOfATick(Fixture f, int count)
    {
        ulong[] ids = Enumerable.Range(0, count).Select(id => (ulong)id).ToArray();
        var positions = new Vector3[count];
        var tickets = new QueryTicket[count];
        f.Tick.DefineBody(new Body("ball", new double[3], new[] { 0.25 }));
        f.Tick.Upsert(new EntityColumns(ids) { Positions = ids.Select(id => new Vector3(id * 10, 0, 0)).ToArray() });
        Watch[] watches = f.Tick.AddWatches(ids, new WatchSpec(Around(1)).ForEach(ids));
        long heard = 0, read = 0;
        foreach (Watch watch in watches)
        {
            watch.Entered += (_, _) => ++heard;
            watch.Left += (_, _) => ++heard;
        }
        Query each =
            Query.In(Sphere(Each.Of(positions), 1) & !AnyTag(2)).With(Columns.Positions | Columns.Bodies).Limit(1);
        Region one = Sphere((0, 0, 0), 0);
        using var tracker = new ContactTracker(f.World);
        f.Run().Dispose();

        long least = long.MaxValue;
        for (int round = 0; round < 8; ++round)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            heard = read = 0;
            for (int i = 0; i < count; ++i)
            {
                positions[i] = new Vector3((round % 2 == 0 ? i / 2 * 2 : i) * 10, 0, 0);
                f.Tick.Move(ids[i], (i, 1, 1));
                f.Tick.SetBody(ids[i], "ball");
                tickets[i] = f.Tick.Ask(one);
            }
            f.Tick.Upsert(new Entity(ulong.MaxValue, (0, 0, 500)) { Radius = 1, Body = "ball" });
            f.Tick.Move(ids, positions);
            QueryTicket ticket = f.Tick.Ask(each), contacts = f.Tick.Ask(tracker);
            using (Reply reply = f.Run())
            {
                foreach (Answer answer in reply[ticket])
                {
                    if (answer.Code == StatusCode.Ok && answer.Positions.Length == 3 && answer.GetBody(0) == "ball")
                    {
                        ++read;
                    }
                }
                foreach (QueryTicket single in tickets) read += Math.Min(reply[single][0].Ids.Length, 1);
                foreach (WatchEvent change in reply.Events)
                {
                    read += watches[change.Key].Members.Length + (change.IsLeave ? 1 : 0);
                }
                tracker.Apply(reply, contacts);
                read += 2 * (tracker.Begun.Length + tracker.Ended.Length);
            }
            least = Math.Min(least, GC.GetAllocatedBytesForCurrentThread() - before);
            Check.Equal((heard, read), (count, 4L * count));
        }
        foreach (Watch watch in watches) watch.Dispose();
        f.Run().Dispose();
        return least;
    }

    private static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ReadOnlySpan<ulong> IdsOfAForgottenReply(Fixture f)
    {
        QueryTicket ticket = f.Tick.Ask(Query.In(Everything).OrderById());
        return f.Run()[ticket][0].Ids;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static (WeakReference, Heard) AddAForgottenWatch(Fixture f)
    {
        Watch watch = f.Tick.AddWatch(new WatchSpec(Around(5)).For(1));
        return (new WeakReference(watch), new Heard(watch));
    }
}
