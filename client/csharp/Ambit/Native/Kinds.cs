// The numbers of the C interface that a game never sees.
namespace Ambit.Native
{
    internal enum FieldType : ushort
    {
        U8 = 1,
        I32 = 2,
        U32 = 3,
        I64 = 4,
        U64 = 5,
        F32 = 6,
        F64 = 7,
        Char = 8,
        Text = 9,
        Region = 10,
        Watch = 11,
    }

    [System.Flags]
    internal enum FieldFlags : ushort
    {
        None = 0,
        Inline = 1,
        Each = 2,
        Xyzw = 4,
    }

    internal enum InfoKind
    {
        Server = 1,
        Worlds = 2,
        World = 3,
        Bodies = 4,
        Tracks = 5,
        TrackSummaries = 6,
    }

    internal enum WriteKind
    {
        Upsert = 1,
        Remove = 2,
        Set = 3,
        Teleport = 4,
        PutOnTrack = 10,
        MoveOnTrack = 11,
        TakeOffTrack = 12,
        DefineBody = 20,
        RemoveBody = 21,
        DefineTrack = 22,
        RemoveTrack = 23,
        Clock = 30,
    }

    internal enum RegionKind
    {
        Sphere = 1,
        Box = 2,
        OrientedBox = 3,
        Capsule = 4,
        Cone = 5,
        Around = 6,
        Circle = 7,
        Sector = 8,
        Polygon = 9,
        TrackRange = 10,
        Anchored = 20,
        Turned = 21,
        Center = 22,
        Inside = 23,
        AnyTag = 40,
        AllTags = 41,
        InGroup = 42,
        SameGroup = 43,
        InPhase = 44,
        SamePhase = 45,
        InExactPhase = 46,
        SameExactPhase = 47,
        OneOf = 48,
        Visible = 49,
        Everything = 50,
        Nothing = 51,
        Expression = 52,
        AnyPhase = 53,
        And = 60,
        Or = 61,
        Not = 62,
        SeenBy = 63,
        Margin = 64,
    }

    internal enum AskKind
    {
        Select = 1,
        Cast = 10,
        LineOfSight = 11,
        Course = 12,
        Fit = 13,
        Touch = 14,
        Pairs = 15,
        Project = 20,
        Locate = 21,
        Standings = 22,
        Gap = 23,
        Neighbors = 24,
        Overtake = 25,
        Steer = 26,
    }

    internal enum Order
    {
        Any = 0,
        Id = 1,
        Distance = 2,
    }

    internal enum Placement
    {
        Fixed = 0,
        Anchored = 1,
        Turned = 2,
    }

    internal enum Callback
    {
        End = 254,
        Release = 255,
    }

    internal enum WatchKind
    {
        Add = 1,
        Change = 2,
        Drop = 3,
        Follow = 4,
    }
}
