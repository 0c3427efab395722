using System.Numerics;

namespace Ambit.Tests;

// How .NET's values cross the boundary. What each call means is left to the shared scenarios.
internal static class ValueTests
{
    public static void AnswersMatchBruteForceAsArraysAreRefilled(Fixture f)
    {
        var random = new Random(7);
        Vector3 Somewhere() => new(random.Next(16), random.Next(16), random.Next(16));
        ulong[] ids = Enumerable.Range(0, 300).Select(i => ulong.MaxValue - (ulong)i).ToArray();
        var positions = new Vector3[ids.Length];
        var eyes = new Vector3[40];
        Column<Vector3> column = Each.Of(eyes);
        Query query = Query.In((Sphere(column, 5) & !Sphere((8, 8, 8), 4)) | OneOf(ids.AsMemory(0, 1))).OrderById()
            .With(Columns.Positions);
        f.Tick.Upsert(new EntityColumns(ids) { Positions = positions });
        for (int questions = eyes.Length; questions >= 0; questions -= 10)
        {
            for (int i = 0; i < positions.Length; ++i) positions[i] = Somewhere();
            for (int i = 0; i < eyes.Length; ++i) eyes[i] = Somewhere();
            column.Values = eyes.AsMemory(0, questions);
            f.Tick.Move(ids, positions);
            QueryTicket ticket = f.Tick.Ask(query);
            using Reply reply = f.Run();

            Check.Equal(reply[ticket].Count, questions);
            var all = new List<ulong>();
            foreach ((Answer answer, Vector3 eye) in reply[ticket].Zip(eyes))
            {
                int[] rows = Enumerable.Range(0, ids.Length).Reverse().Where(i => i == 0 ||
                    (Vector3.DistanceSquared(positions[i], eye) <= 25 &&
                        Vector3.DistanceSquared(positions[i], new(8)) > 16)).ToArray();
                Check.Same(answer.Ids, rows.Select(i => ids[i]).ToArray());
                Check.Same(answer.Positions,
                    rows.SelectMany(i => new double[] { positions[i].X, positions[i].Y, positions[i].Z }).ToArray());
                all.AddRange(answer.Ids);
            }
            Check.Same(reply[ticket].AllRows.Ids, all.ToArray());
        }
    }

    public static void NumericsAndEnginesVectorsKeepTheirOrder(Fixture f)
    {
        var turn = new Quaternion(x: 0, y: 1, z: 0, w: 0);
        f.Tick.Upsert(new Entity(1, new Vector3(1, 2, 3)) { Orientation = turn });
        f.Tick.Upsert(
            new EntityColumns([2]) { Positions = stackalloc float[] { 4, 5, 6 }, Orientations = new[] { turn } });
        EngineVector[] centers = [new(4, 5, 6), new(1, 2, 3)];
        QueryTicket ticket =
            f.Tick.Ask(Query.In(Sphere(Each.Of(centers).AsFloatPoints(), 0)).With(Columns.Orientations));
        using Reply reply = f.Run();
        Check.Same(reply[ticket].AllRows.Ids, [2UL, 1UL]);
        foreach (Answer answer in reply[ticket]) Check.Same(answer.Orientations, [Orientation.FromWxyz(0, 0, 1, 0)]);
    }

    public static void WrongSizesAreRefusedAtTheCallAndAddNothing(Fixture f)
    {
        void Refused(string field, Action call) => Check.Fails(StatusCode.InvalidArgument, field, call);
        ulong[] ids = [1, 2];
        f.Put(9, 0);
        Refused("position", () => f.Tick.Upsert(new Entity(1, (1, 2))));
        Refused("position", () => f.Tick.Upsert(new EntityColumns(ids)));
        Refused("position", () => f.Tick.Upsert(new EntityColumns(ids) { Positions = new float[5] }));
        Refused("radius", () =>
            f.Tick.Upsert(new EntityColumns(ids) { Positions = new float[6], Radii = new float[3] }));
        Refused("radius", () =>
            f.Tick.Upsert(new EntityColumns(ids) { Positions = new float[6], Radii = new Vector2[1] }));
        Refused("tags", () => f.Tick.Set(new EntityColumns(ids) { Tags = Array.Empty<ulong>() }));
        Refused("body", () => f.Tick.Set(new EntityColumns(ids) { Bodies = ["a"], BodyIndices = [0, 1] }));
        Refused("position", () => f.Tick.Move(ids, new double[7]));
        Refused("position", () => f.Tick.Move(ids, default));
        Refused("position", () => f.Tick.Move(ids, new Vector2[3]));
        Refused("position", () => f.Tick.Move(9, (0, double.NaN, 0)));
        Refused("point", () => f.Tick.Move(9, new double[17]));
        Refused("lap", () => f.Tick.PutOnTrack(ids, "road", [1, 2, 3]));
        Refused("center", () => f.Tick.Ask(Sphere(Each.Of(new Vector2[3]), 1)));
        Refused("center", () => f.Tick.Ask(Circle(Each.Of(new Vector3[2]), 1)));
        Refused("center", () => f.Tick.Ask(Sphere(default, 1)));
        Refused("radi", () => f.Tick.Ask(Sphere(Each.Of(new Vector3[2]), Each.Of(new float[3]))));
        Refused("limit", () => f.Tick.Ask(Query.In(Everything).Limit(-1)));
        Refused("", () => f.Tick.AddWatch(new WatchSpec(Around(1)).ForEach(ids)));
        Check.Throws<ArgumentNullException>(() => f.Tick.Ask((Region)null!));
        Check.Throws<ArgumentException>(() => f.Tick.SetBody(9, "\ud800"));

        QueryTicket ticket = f.Tick.Ask(Everything);
        using Reply reply = f.Run();
        Check.Equal(ticket.Index, 0);
        Check.Same(reply[ticket][0].Ids, [9UL]);
        Check.That(reply.UnknownMoves.IsEmpty && reply.UnknownPatches.IsEmpty && reply.Events.Ended.IsEmpty);
        Check.Throws<ArgumentOutOfRangeException>(() => _ = reply[ticket][1]);
        Check.Throws<ArgumentOutOfRangeException>(() => reply[ticket][0].GetBody(0));
    }

    public static void ErrorsHaveTheServersCodeAndMessage(Fixture f)
    {
        Check.Fails(StatusCode.NotFound, "naïve", () => f.Client.OpenWorld("naïve"));
        Check.Fails(StatusCode.InvalidArgument, "null character", () => f.Client.OpenWorld(f.World.Name + "\0x"));
        f.Tick.Upsert(new Entity(1, (0, 0, 0)) { Body = "ghost" });
        Check.Fails(StatusCode.NotFound, "ghost", () => f.Run());

        f.Put(1, 0);
        QueryTicket each = f.Tick.Ask(Query.In(Around(1)).IncludeAnchor().ForEach(new ulong[] { 1, 404 }));
        QueryTicket whole = f.Tick.Ask(Query.Standings("monza"));
        using Reply reply = f.Run();
        Check.That(reply.GetError(each) == null && reply[each][0] is { Code: StatusCode.Ok, Error: null, Count: 1 });
        Check.Fails(StatusCode.NotFound, "the anchor does not exist", () => throw reply[each][1].Error!);
        Check.Fails(StatusCode.NotFound, "monza", () => _ = reply[whole]);
        Check.Equal(reply.GetError(whole)?.Code, StatusCode.NotFound);

        using World other = f.Client.OpenWorld(f.World.Name);
        Check.Fails(StatusCode.InvalidArgument, "another World", () => other.Run(f.Tick));
    }

    public static void HugeRegionsAreAnErrorAndLongChainsAreNot(Fixture f)
    {
        Check.Fails(StatusCode.InvalidArgument, "parts", () =>
            _ = Enumerable.Range(0, 64).Aggregate(Everything, (r, _) => r & !r));
        f.Put(1, 999);
        f.Put(2, 1000);
        Check.Same<ulong>(
            f.Select(Enumerable.Range(0, 1000).Aggregate(Nothing, (r, x) => r | Sphere((x, 0, 0), 0.5))), [1]);
    }

    public static void OptionsLeaveTheirQueryAsItWas(Fixture f)
    {
        for (ulong id = 1; id <= 3; ++id) f.Put(id, id);
        SelectQuery all = Query.In(Everything).OrderById();
        QueryTicket some = f.Tick.Ask(all.Where(!OneOf(new ulong[] { 1 })).Limit(1)), rest = f.Tick.Ask(all);
        using Reply reply = f.Run();
        Check.Same(reply[some][0].Ids, [2UL]);
        Check.Same(reply[rest][0].Ids, [1UL, 2UL, 3UL]);
    }

    public static void PassingNamesTheColumnsOfAnOvertake(Fixture f)
    {
        f.Tick.DefineTrack(new Track("road")
        {
            Points = new double[] { 0, 0, 100, 0 },
            IsOpen = true,
            Left = new[] { 4.0 },
            Right = new[] { 4.0 },
        });
        f.Tick.Upsert(new EntityColumns([1, 2]) { Positions = new float[6], Radii = new[] { 1f } });
        f.Tick.MoveOnTrack(1, "road", TrackPlace.AtAlong(25));
        f.Tick.MoveOnTrack(2, "road", TrackPlace.AtAlong(50, -1));
        QueryTicket ticket = f.Tick.Ask(Query.Overtake(new ulong[] { 1, 2 }));
        using Reply reply = f.Run();
        Passing passing = reply[ticket][0].Passing!.Value;
        Check.Equal((passing.Ahead, passing.Gap, passing.GapDistance), (2UL, 25.0, TrackDistance.FromLaps(0.25)));
        Check.Equal((passing.Left.FreeWidth, passing.Roomier.FreeWidth, passing.Roomier.SteeringPoint),
            (2.0, 4.0, (50.0, -2.0)));
        Check.That(reply[ticket][1].Passing == null);
        Check.Equal(f.Client.ListTracks(f.World.Name).Single().Length, 100);
    }

    public static void TrackDistancesWrap() =>
        Check.Same<double>(
            [
                TrackDistance.LapOf(-1),
                TrackDistance.FractionOf(0x1C000),
                TrackDistance.AdvanceBy(int.MaxValue, 1),
                TrackDistance.InLap(2, 0x1C000),
                TrackDistance.InNearestLap(0xF000, 0x100),
                TrackDistance.RaceGap(1, 0x20000),
                TrackDistance.ForwardGap(1, 0),
                TrackDistance.WrappedGap(1, 0x20000),
                TrackDistance.ToLaps(0x18000),
                TrackDistance.IsOnStretch(0, 0xF000, 0x1000) ? 1 : 0,
                TrackDistance.IsOnStretch(0, 0x1000, 0xF000) ? 1 : 0,
            ],
            [-1, 0xC000, int.MinValue, 0x2C000, 0x10100, 0x1FFFF, 0xFFFF, -1, 1.5, 1, 0]);

    private readonly record struct EngineVector(float X, float Y, float Z);
}
