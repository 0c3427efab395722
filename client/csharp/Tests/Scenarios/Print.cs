using System.Runtime.InteropServices;

namespace Ambit.Tests;

// Prints what a scenario's commands give.
internal static class Print
{
    public static string Key<T>(string key, ReadOnlySpan<T> values) =>
        $" {key}={string.Join(',', values.ToArray().Select(value => value is Enum number ? number.ToString("D") : $"{value}"))}";

    public static void Reply(Reply reply, List<QueryTicket> tickets)
    {
        Console.WriteLine(
            $"reply sequence={reply.Sequence} {Clock(reply)} ownership_begun={(reply.OwnershipBegun ? "1" : "")}" +
            Key("unknown_removes", reply.UnknownRemoves) + Key("unknown_patches", reply.UnknownPatches) +
            Key("unknown_moves", reply.UnknownMoves) + Key("unknown_placings", reply.UnknownPlacings) +
            Key("unknown_obstacles", reply.UnknownObstacles));
        foreach (QueryTicket ticket in tickets)
        {
            if (reply.GetError(ticket) is AmbitException error)
            {
                Error($"failed {ticket.Index} all", error);
                continue;
            }
            Answers answers = reply[ticket];
            for (int i = 0; i < answers.Count; ++i)
            {
                if (answers[i].Error is AmbitException failure) Error($"failed {ticket.Index} {i}", failure);
                else Console.WriteLine(
                    $"answer {ticket.Index} {i} report={answers.ReportNumber:#}{Columns(answers[i])}");
                if (answers[i].IsClear != (answers[i].Error == null && answers.Counts[i] == 0))
                    Console.WriteLine("IsClear is wrong");
                if (answers[i].Error == null || answers.Counts[i] == 0) continue;
                Console.WriteLine($"blocked {ticket.Index} {i} count={answers[i].Count}{Key("id", answers[i].Ids)}");
            }
        }
        Events(reply.Events);
        Due(reply.Due);
    }

    public static void Update(Update update, int dimensions)
    {
        Console.WriteLine($"update {Clock(update)}");
        Events(update.Events);
        Due(update.Due);
        for (int i = 0; i < update.Moved.Length; ++i)
        {
            Console.WriteLine(
                $"moved {update.Moved[i]}{Key("position", update.Positions.Slice(i * dimensions, dimensions))}");
        }
        foreach (ulong id in update.Teleported) Console.WriteLine($"teleported {id}");
        Rows("changed", update.Changed);
    }

    public static void Rows(string word, Answer rows) => Console.WriteLine(word + Columns(rows));

    public static void Holding(ReadOnlySpan<ulong> keys) => Console.WriteLine($"holding{Key("key", keys)}");

    public static void Error(string words, AmbitException error) =>
        Console.WriteLine($"{words} {error.Code:D} {error.Message}");

    public static void Members(Watch watch) => Console.WriteLine(
        $"members active={(watch.IsActive ? 1 : 0)} ended={(watch.HasEnded ? 1 : 0)}" +
        Key("id", watch.Members) + Key("band", watch.Bands));

    public static void Tracker(ContactTracker tracker) => Console.WriteLine(
        "tracker" + Key("touching", Flat(tracker.Touching)) + Key("begun", Flat(tracker.Begun)) +
        Key("ended", Flat(tracker.Ended)) + Key("begun_row", tracker.BegunRows));

    public static void World(WorldInfo world) => Console.WriteLine(
        $"world name={world.Name} dimensions={world.Settings.Dimensions} history={world.Settings.History} " +
        $"ground_axes={world.Settings.GroundAxes.First},{world.Settings.GroundAxes.Second} version={world.Version} " +
        $"entities={world.Entities} obstacles={world.Obstacles} watches={world.Watches}");

    public static void Body(Body body) =>
        Console.WriteLine($"body name={body.Name}{Key("center", body.Centers.Span)}{Key("radius", body.Radii.Span)}");

    public static void Track(TrackInfo info)
    {
        Track track = info.Track;
        Console.WriteLine(
            $"track name={track.Name} open={(track.IsOpen ? 1 : 0)} spacing={track.Spacing} parent={track.Parent ?? "-"} " +
            $"length={info.Length}" + Key("points", track.Points.Span) + Key("bezier", track.Bezier.Span) +
            Key("left", track.Left.Span) + Key("right", track.Right.Span) + Key("racing_line", track.RacingLine.Span) +
            Key("parent_alongs", track.ParentAlongs.Span));
    }

    public static void Level(Level level)
    {
        foreach (Geometry g in level.Geometries)
        {
            Console.WriteLine(
                $"geometry name={g.Name} columns={g.Columns:#} cell={(g.Cell == 0 ? null : g.Cell)} " +
                $"flipped={(g.IsFlipped ? "1" : "")}" + Key("vertices", g.Vertices.Span) +
                Key("triangles", g.Triangles.Span) + Key("heights", g.Heights.Span) +
                Key("half_extents", g.HalfExtents.Span) + Key("points", g.Corners.Span) + Key("height", g.Height.Span));
        }
        foreach (Obstacle o in level.Obstacles)
        {
            Orientation q = o.Orientation;
            Console.WriteLine(
                $"obstacle id={o.Id} geometry={o.Geometry} orientation={q.W},{q.X},{q.Y},{q.Z} scale={o.Scale} " +
                $"tags={o.Tags} phase={o.Phase}{Key<double>("position", o.Position.ToArray())}");
        }
    }

    private static ReadOnlySpan<ulong> Flat(ReadOnlySpan<Pair> pairs) =>
        pairs.ToArray().SelectMany(pair => new[] { pair.First, pair.Second }).ToArray();

    private static string Clock(Report report) => $"version={report.Version} frame={report.Frame} time={report.Time}";

    private static void Events(WatchEvents events)
    {
        for (int listing = 0, row = 0; listing < events.Keys.Length; row += events.Counts[listing++])
        {
            Range rows = row..(row + events.Counts[listing]);
            Console.WriteLine(
                $"event {events.Keys[listing]}" + Key("id", events.Ids[rows]) + Key("change", events.Changes[rows]) +
                Key("band", events.Bands[rows]));
        }
        foreach (ulong key in events.Ended) Console.WriteLine($"ended {key}");
    }

    private static void Due(Due due)
    {
        for (int watch = 0, row = 0; watch < due.Keys.Length; row += due.Counts[watch++])
            Console.WriteLine($"due {due.Keys[watch]}{Key("id", due.Ids.Slice(row, due.Counts[watch]))}");
    }

    private static string Names(string key, int rows, Func<int, string?> name)
    {
        try
        {
            return Key<string>(key, Enumerable.Range(0, rows).Select(row => name(row) ?? "-").ToArray());
        }
        catch (ArgumentOutOfRangeException)
        {
            return "";  // The column was not asked for.
        }
    }

    private static string Columns(Answer a) =>
        $" count={a.Count}" + Key("id", a.Ids) + Key("other_id", a.OtherIds) + Key("position", a.Positions) +
        Key("radius", a.Radii) + Key("tags", a.Tags) + Key("distance", a.Distances) + Key("velocity", a.Velocities) +
        Key<double>("orientation", a.Orientations.ToArray().SelectMany(q => new[] { q.W, q.X, q.Y, q.Z }).ToArray()) +
        Names("body", a.Count, a.GetBody) + Key("group", a.Groups) + Key("phase", a.Phases) + Key("sight", a.Sights) +
        Key("visible_range", a.VisibleRanges) + Key("fraction", a.Fractions) + Key("time", a.Times) +
        Key("begun", MemoryMarshal.AsBytes(a.Begun)) + Key("first_sphere", a.FirstSpheres) +
        Key("second_sphere", a.SecondSpheres) + Key("contact_point", a.ContactPoints) + Key("normal", a.Normals) +
        Key("depth", a.Depths) + Names("track", a.Count, a.GetTrack) + Key("track_distance", a.TrackDistances) +
        Key("cross", a.Crosses) + Key("along", a.Alongs) + Key("offset", a.Offsets) + Key("surface", a.Surfaces) +
        Key("line_offset", a.LineOffsets) + Key("gap", a.Gaps) + Key("gap_distance", a.GapDistances) +
        Key("free_widths", a.FreeWidths) + Key("steering_points", a.SteeringPoints) +
        Key("ground_point", a.GroundPoints) + Key("obstacle", MemoryMarshal.AsBytes(a.Obstacles)) +
        Key("ground_height", a.GroundHeights) + Key("priority", a.Priorities) + Key("concealment", a.Concealments) +
        Key("detection", a.Detections);
}
