namespace Ambit.Tests;

// Makes a scenario's writes.
internal static class Writes
{
    public static void Apply(Command c, Tick tick)
    {
        ulong[] ids = c.Ids("id");
        bool one = ids is [_];
        switch (c.Words[0])
        {
            case "upsert" when one: tick.Upsert(ToEntity(c)); break;
            case "upsert": tick.Upsert(ToColumns(c)); break;
            case "set" when one && !c.Flag("f32"): Set(c, tick, ToEntity(c)); break;
            case "set" when c.Has("position"): tick.Move(ids, Reals(c, "position")); break;
            case "set" when c.Has("add_tags"): tick.AddTags(ids, c.Ids("add_tags")); break;
            case "set" when c.Has("remove_tags"): tick.RemoveTags(ids, c.Ids("remove_tags")); break;
            case "set": tick.Set(ToColumns(c)); break;
            case "remove" when one: tick.Remove(ids[0]); break;
            case "remove": tick.Remove(ids); break;
            case "take_off_track" when one: tick.TakeOffTrack(ids[0]); break;
            case "take_off_track": tick.TakeOffTrack(ids); break;
            case "teleport" when !c.Has("track"): tick.Teleport(ids[0], c.Reals("position")); break;
            case "teleport" when c.Has("position"):
                tick.Teleport(ids[0], c.Reals("position"), c.Text("track"), c.One<int>("lap"));
                break;
            case "teleport": tick.Teleport(ids[0], c.Text("track"), c.Place()); break;
            case "put_on_track" when one: tick.PutOnTrack(ids[0], c.Text("track"), c.List<int>("lap")?[0]); break;
            case "put_on_track": tick.PutOnTrack(ids, c.Text("track"), c.List<int>("lap")); break;
            case "move_on_track" when one: tick.MoveOnTrack(ids[0], c.Text("track"), c.Place()); break;
            case "move_on_track": tick.MoveOnTrack(ids, c.Text("track"), c.Places()); break;
            case "define_body": tick.DefineBody(new Body(c.Text("name"), c.Reals("center"), c.Reals("radius"))); break;
            case "remove_body": tick.RemoveBody(c.Text("name")); break;
            case "define_track": tick.DefineTrack(ToTrack(c)); break;
            case "remove_track": tick.RemoveTrack(c.Text("name")); break;
            case "define_geometry": tick.DefineGeometry(ToGeometry(c)); break;
            case "remove_geometry": tick.RemoveGeometry(c.Text("name")); break;
            case "set_heights":
                tick.SetHeights(
                    c.Text("geometry"), c.One<int>("column"), c.One<int>("row"), c.One<int>("columns"),
                    c.Reals("heights"));
                break;
            case "upsert_obstacle" when one: tick.UpsertObstacle(ToObstacle(c)); break;
            case "upsert_obstacle": tick.UpsertObstacles(ToObstacles(c)); break;
            case "set_obstacle" when one: SetObstacle(c, tick, ids[0]); break;
            case "set_obstacle": tick.SetObstacles(ToObstacles(c)); break;
            case "remove_obstacle" when one: tick.RemoveObstacle(ids[0]); break;
            case "remove_obstacle": tick.RemoveObstacles(ids); break;
            case "clock":
                if (c.Has("time")) tick.SetTime(c.One<double>("time"));
                if (c.Has("frame")) tick.SetFrame(c.One<ulong>("frame"));
                break;
            default: throw new NotSupportedException(c.Words[0]);
        }
    }

    private static void Set(Command c, Tick tick, Entity e)
    {
        if (c.Has("position")) tick.Move(e.Id, e.Position);
        if (c.Has("radius")) tick.SetRadius(e.Id, e.Radius);
        if (c.Has("tags")) tick.SetTags(e.Id, e.Tags);
        if (c.Has("add_tags")) tick.AddTags(e.Id, c.One<ulong>("add_tags"));
        if (c.Has("remove_tags")) tick.RemoveTags(e.Id, c.One<ulong>("remove_tags"));
        if (c.Has("velocity")) tick.SetVelocity(e.Id, e.Velocity);
        if (c.Has("orientation")) tick.SetOrientation(e.Id, e.Orientation!.Value);
        if (c.Has("body")) tick.SetBody(e.Id, e.Body);
        if (c.Has("group")) tick.SetGroup(e.Id, e.Group);
        if (c.Has("phase")) tick.SetPhase(e.Id, e.Phase);
        if (c.Has("sight")) tick.SetSight(e.Id, e.Sight);
        if (c.Has("visible_range")) tick.SetVisibleRange(e.Id, e.VisibleRange);
        if (c.Has("priority")) tick.SetPriority(e.Id, e.Priority!.Value);
        if (c.Has("concealment")) tick.SetConcealment(e.Id, e.Concealment);
        if (c.Has("detection")) tick.SetDetection(e.Id, e.Detection);
    }

    private static void SetObstacle(Command c, Tick tick, ulong id)
    {
        if (c.Has("position")) tick.MoveObstacle(id, c.Reals("position"));
        if (c.Has("orientation")) tick.SetObstacleOrientation(id, c.Orientations()[0]);
        if (c.Has("tags")) tick.SetObstacleTags(id, c.One<ulong>("tags"));
        if (c.Has("phase")) tick.SetObstaclePhase(id, c.One<uint>("phase"));
    }

    private static RealSpan Reals(Command c, string key) =>
        c.Flag("f32") ? (RealSpan)c.Reals(key)?.Select(real => (float)real).ToArray()! : c.Reals(key);

    private static Entity ToEntity(Command c) => new(c.One<ulong>("id"), c.Reals("position"))
    {
        Radius = c.One<double>("radius"),
        Tags = c.One<ulong>("tags"),
        Velocity = c.Reals("velocity"),
        Orientation = c.Orientations()?[0],
        Body = c.Texts("body")?[0],
        Group = c.One<ulong>("group"),
        Phase = c.One<uint>("phase"),
        Sight = c.One<double>("sight"),
        VisibleRange = c.One<double>("visible_range"),
        Priority = c.Reals("priority")?[0],
        Concealment = c.One<double>("concealment"),
        Detection = c.One<double>("detection"),
    };

    private static EntityColumns ToColumns(Command c) => new(c.Ids("id"))
    {
        Positions = Reals(c, "position"),
        Radii = Reals(c, "radius"),
        Tags = c.Ids("tags"),
        Velocities = Reals(c, "velocity"),
        Orientations = c.Orientations(),
        Bodies = c.Texts("body"),
        Groups = c.Ids("group"),
        Phases = c.List<uint>("phase"),
        Sights = Reals(c, "sight"),
        VisibleRanges = Reals(c, "visible_range"),
        Priorities = Reals(c, "priority"),
        Concealments = Reals(c, "concealment"),
        Detections = Reals(c, "detection"),
    };

    private static Geometry ToGeometry(Command c)
    {
        (string name, bool flipped) = (c.Text("name"), c.Flag("flipped"));
        if (c.Has("vertices")) return Geometry.Mesh(name, c.Reals("vertices"), c.List<int>("triangles"), flipped);
        if (c.Has("half_extents")) return Geometry.Box(name, c.Reals("half_extents"));
        if (c.Reals("height") is [double low, double high]) return Geometry.Polygon(name, c.Reals("points"), low, high);
        return c.Has("points") ? Geometry.Polygon(name, c.Reals("points"))
            : Geometry.HeightField(name, c.Reals("heights"), c.One<int>("columns"), c.One<double>("cell"), flipped);
    }

    private static Obstacle ToObstacle(Command c) => new(c.One<ulong>("id"), c.Text("geometry"), c.Reals("position"))
    {
        Orientation = c.Orientations()?[0] ?? Orientation.Identity,
        Scale = c.Reals("scale")?[0] ?? 1,
        Tags = c.One<ulong>("tags"),
        Phase = c.One<uint>("phase"),
    };

    private static ObstacleColumns ToObstacles(Command c) => new(c.Ids("id"))
    {
        Geometries = c.Texts("geometry"),
        Positions = c.Reals("position"),
        Orientations = c.Orientations(),
        Scales = c.Reals("scale"),
        Tags = c.Ids("tags"),
        Phases = c.List<uint>("phase"),
    };

    private static Track ToTrack(Command c) => new(c.Text("name"))
    {
        Points = c.Reals("points"),
        Bezier = c.Reals("bezier"),
        Left = c.Reals("left"),
        Right = c.Reals("right"),
        IsOpen = c.Flag("open"),
        Spacing = c.One<double>("spacing"),
        RacingLine = c.Reals("racing_line"),
        Parent = c.Texts("parent")?[0],
        ParentAlongs = c.Reals("parent_alongs"),
    };
}
