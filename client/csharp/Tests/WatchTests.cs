namespace Ambit.Tests;

internal static class WatchTests
{
    public static void TheFieldsOfManyMembersAreACopyInTheOrderAsked(Fixture f)
    {
        f.Tick.Upsert(default(Entity) with { Id = 1, Position = (0, 0, 0) });
        f.Tick.Upsert(new Entity(2, (0, 0, 0)) { Priority = 5 });
        f.Run().Dispose();
        using Subscription gateway = f.Client.Subscribe(f.World.Name, new() { Fields = Columns.Priorities });
        gateway.AddWatch(Everything);
        gateway.Receive(Fixture.Patience).Dispose();
        using MemberFields fields = gateway.GetFields([2, 3, 1, 2]);
        f.Tick.SetPriority(2, 6);
        f.Run().Dispose();
        using Update update = gateway.Receive(Fixture.Patience);
        gateway.Dispose();
        Check.Same(update.Changed.Priorities, [6.0]);
        Check.Same<ulong>(fields.Rows.Ids, [2, 1, 2]);
        Check.Same(fields.Rows.Priorities, [5.0, 1, 5]);
        Check.That(fields.Rows.Error == null && update.Changed.Error == null);
    }

    public static void EachChangeHasItsEvent(Fixture f)
    {
        const ulong Last = ulong.MaxValue;
        f.Put(Last, 0);
        f.Put(2, 1);
        Watch watch = f.Tick.AddWatch(Last, new WatchSpec(Around(10)).For(Last).Bands(5));
        var heard = new Heard(watch);
        watch.Entered += (sender, e) => Check.That(sender.Contains(e.Id) && e.Key == Last);
        string After(Action write)
        {
            write();
            f.Run().Dispose();
            return heard.Take();
        }
        Check.That(!watch.IsActive && !watch.HasEnded && watch.Anchor == Last);
        Check.Equal(After(() => f.Put(3, 2)), "+2 +3");
        Check.Equal(After(() => f.Tick.Move(2, (7, 0, 0))), "2@1");
        Check.Equal((watch.GetBand(2), watch.GetBand(3), watch.GetBand(4)), (1, 0, null));
        f.Tick.Remove(3);
        Check.Equal(After(() => f.Put(3, 2)), "=3");
        Check.Equal(After(() => f.Tick.ChangeWatch(watch, new WatchSpec(Around(3)).For(Last))), "-2");
        Check.Equal(After(() => f.Tick.DropWatch(watch)), "-3 end");
        Check.Equal(After(() => f.Tick.DropWatch(watch)), "");
        Check.Equal(After(() => f.Tick.ChangeWatch(watch, Sphere((7, 0, 0), 1))), "+2");
    }

    public static void WhatAHandlerAddsToTheTickGoesWithTheNext(Fixture f)
    {
        Heard? heard = null;
        QueryTicket asked = default;
        f.Put(1, 0);
        f.Tick.Ask(Everything);
        f.Tick.AddWatch(Sphere((0, 0, 0), 1)).Entered += (_, _) =>
        {
            f.Put(2, 30);
            heard = new Heard(f.Tick.AddWatch(Sphere((30, 0, 0), 1)));
            asked = f.Tick.Ask(Sphere((30, 0, 0), 1));
        };
        f.Run().Dispose();
        f.Put(9, 30);  // No handler made it, so it is cleared.
        f.Tick.Clear();
        using Reply reply = f.Run();
        Check.Same<ulong>(reply[asked][0].Ids.ToArray(), [2]);
        Check.Equal(heard!.Take(), "+2");
        Check.Equal(f.Run().Version, reply.Version);
    }

    // Watches are added over each other's keys, changed, dropped and disposed, with up to three ticks in flight.
    public static void HandlersAlwaysKnowTheMembers(Fixture f)
    {
        var random = new Random(11);
        var watches = new List<(Watch Watch, Heard Heard)>();
        var unanswered = new HashSet<Watch>();
        int members = 0;
        for (int step = 0; step < 400; ++step)
        {
            for (int edits = random.Next(4); edits > 0; --edits)
            {
                var spec = new WatchSpec(Around(random.Next(12))).For((ulong)random.Next(12)).Bands(3);
                Watch? some = watches.Count == 0 ? null : watches[random.Next(watches.Count)].Watch;
                switch (random.Next(10))
                {
                    case 0 or 1:
                        Watch added = f.Tick.AddWatch((ulong)random.Next(4), spec);
                        watches.Add((added, new Heard(added)));
                        unanswered.Add(added);
                        break;
                    case 2 when some != null:
                        f.Tick.ChangeWatch(some, spec);
                        unanswered.Add(some);
                        break;
                    case 3 when some != null: f.Tick.DropWatch(some); break;
                    case 4 when some != null && !unanswered.Contains(some):
                        some.Dispose();
                        watches.RemoveAll(each => each.Watch == some);
                        break;
                    case 5: f.Tick.Remove((ulong)random.Next(12)); break;
                    default: f.Put((ulong)random.Next(12), random.Next(20)); break;
                }
            }
            if (f.World.InFlight < 3 && random.Next(2) == 0)
            {
                f.Send();
                continue;
            }
            bool runs = f.World.InFlight == 0 || random.Next(3) == 0;
            (runs ? f.Run() : f.World.Receive()).Dispose();
            if (runs) unanswered.Clear();
            foreach ((Watch watch, Heard heard) in watches)
            {
                Check.Same(watch.Members, heard.Members.ToArray(), $"the members of {watch.Key} at step {step}");
                members += heard.Members.Count;
                string events = heard.Take();
                if (events.Length > 0)
                {
                    Check.Equal(
                        events.EndsWith("end", StringComparison.Ordinal), watch.HasEnded, $"{events} at step {step}");
                }
            }
        }
        Check.That(members > 500, $"the watches were busy, but had {members} members");
    }

    // The leaves come with the drop, which is a tick later.
    public static void AWatchEndsEvenIfItsSuccessorIsDisposedUnanswered(Fixture f)
    {
        f.Put(1, 0);
        var heard = new Heard(f.Tick.AddWatch(7, Everything));
        f.Run().Dispose();
        Watch successor = f.Tick.AddWatch(7, Everything);
        f.Send();
        successor.Dispose();
        f.World.Receive().Dispose();
        f.Run().Dispose();
        Check.Equal(heard.Take(), "+1 -1 end");
    }

    public static void AHandlerMaySendButNotReceive(Fixture f)
    {
        using Tick next = f.World.NewTick();
        f.Put(1, 0);
        f.Put(2, 0);
        int calls = 0;
        f.Tick.AddWatch(Everything).Entered += (watch, e) =>
        {
            ++calls;
            Check.Throws<InvalidOperationException>(() => f.World.Run(next));
            next.Remove(e.Id);
            f.World.Send(next);
            watch.Dispose();
        };
        f.Run().Dispose();
        f.World.Receive().Dispose();
        Check.Equal((calls, f.Client.GetWorldInfo(f.World.Name).Watches), (1, 1L));
        Check.Same<ulong>(f.Select(Everything), [2]);
        Check.Equal(f.Client.GetWorldInfo(f.World.Name).Watches, 0);
    }

    public static void AHandlerThatThrowsCostsNoOtherAnEvent(Fixture f)
    {
        f.Put(1, 0);
        f.Tick.AddWatch(1, Everything).Entered += (_, _) => throw new FormatException();
        var heard = new Heard(f.Tick.AddWatch(2, Everything));
        Check.That(Check.Throws<AggregateException>(() => f.Run()).InnerException is FormatException);
        f.Tick.Remove(1);
        f.Run().Dispose();
        Check.Equal(heard.Take(), "+1 -1");
    }

    public static void AWatchCarriesItsMembersToAnotherWorld(Fixture f)
    {
        f.Put(1, 0);
        Watch watch = f.Tick.AddWatch(Everything);
        var heard = new Heard(watch);
        f.Run().Dispose();

        using World other = f.Client.OpenWorld(f.World.Name);
        using Tick tick = other.NewTick();
        Check.Fails(StatusCode.InvalidArgument, "another World", () => tick.ChangeWatch(watch, Everything));
        f.World.Dispose();
        tick.Upsert(new Entity(2, (0, 0, 0)));
        tick.ChangeWatch(watch, Everything);
        Eventually.Run(() => other.Run(tick).Dispose(), StatusCode.AlreadyExists);
        Check.Equal(heard.Take(), "+1 +2");
    }

    public static void AGatewayFollowsAKeyFromWatchToWatch(Fixture f)
    {
        using Subscription gateway = f.Client.Subscribe(f.World.Name, new() { Positions = true });
        Check.Fails(StatusCode.DeadlineExceeded, "", () => gateway.Receive(TimeSpan.FromMilliseconds(1)));
        var heard = new Heard(gateway.Follow(5));
        gateway.Receive(Fixture.Patience).Dispose();
        string Next()
        {
            f.Run().Dispose();
            gateway.Receive(Fixture.Patience).Dispose();
            return heard.Take();
        }
        f.Put(1, 4);
        Watch first = f.Tick.AddWatch(5, Everything);
        Check.Equal(Next(), "+1");
        Check.That(
            gateway.TryGetPosition(1, out Point position) && position[0] == 4 && !gateway.TryGetPosition(2, out _));
        Check.Fails(StatusCode.InvalidArgument, "positions", () => gateway.GetPositions([1], new double[2]));
        f.Tick.DropWatch(first);
        Check.Equal(Next(), "-1 end");
        f.Tick.AddWatch(5, Everything);
        Check.Equal(Next(), "+1");
    }

    public static async Task EveryWaitOfAGatewayThatIsOverFails(Fixture f)
    {
        using Subscription gateway = f.Client.Subscribe(f.World.Name);
        gateway.AddWatch(Everything);
        gateway.Receive(Fixture.Patience).Dispose();
        await f.Client.DeleteWorldAsync(f.World.Name);
        gateway.Receive(Fixture.Patience).Dispose();
        Check.Fails(StatusCode.NotFound, "world", () => gateway.Receive(Fixture.Patience));
        Check.Fails(StatusCode.NotFound, "world", () => gateway.Receive(Fixture.Patience));
        Check.Equal((await Check.ThrowsAsync<AmbitException>(gateway.ReceiveAsync())).Code, StatusCode.NotFound);
    }

    public static void AGatewaysRefusedWatchEnds(Fixture f)
    {
        using Subscription gateway = f.Client.Subscribe(f.World.Name);
        Watch watch = gateway.AddWatch(Expression("sphere("));
        var heard = new Heard(watch);
        Check.Fails(StatusCode.InvalidArgument, "expression", () => gateway.Receive(Fixture.Patience));
        Check.That(heard.Take() == "end" && watch.Error?.Code == StatusCode.InvalidArgument && gateway.Error == null);
    }
}
