namespace Ambit.Tests;

// Builds a scenario's regions, queries and watches.
internal sealed class Questions
{
    private readonly Dictionary<string, Region> _regions = [];

    public void Define(Command c) =>
        _regions[c.Words[1]] = ToRegion(c, c.Words.Skip(3).Select(name => _regions[name]).ToArray());

    public Query ToQuery(Command c) => c.Words[1] switch
    {
        "select" => Common(c, c.Apply(
            Query.All(), ("include_anchor", q => q.IncludeAnchor()), ("conservative", q => q.Conservative()),
            ("from", q => q.From(c.Point("from"))), ("within", q => q.Within(c.Real("within"))),
            ("order", q => c.Text("order") == "id" ? q.OrderById() : q.OrderByDistance()))),
        "cast" => Masked(c, c.Apply(
            Query.Cast(c.Point("from"), c.Point("to")), ("radius", q => q.Radius(c.Real("radius"))),
            ("body", q => q.Body(c.Text("body"), c.Turn())),
            ("placement", q => c.Text("placement") == "turned" ? q.Turned() : q.Anchored()))),
        "fit" => Masked(c, c.Apply(
            c.Has("shape") ? Query.Fit((Shape)Named(c, "shape"))
                : Query.Fit(c.Text("body"), c.Point("position"), c.Turn()),
            ("placement", q => c.Text("placement") == "turned" ? q.Turned() : q.Anchored()))),
        "line_of_sight" => Masked(c, c.Apply(
            Query.LineOfSight(c.Id("anchor"), c.Id("other_id")), ("eye_height", q => q.Eye(c.Real("eye_height"))),
            ("target_height", q => q.Target(c.Real("target_height"))))),
        "obstacle_contacts" => Masked(c, Query.ObstacleContacts(c.Id("anchor"))),
        "ground" => Masked(c, c.Apply(
            Query.Ground(c.Point("position")), ("step", q => q.Step(c.Real("step"))),
            ("placement", q => c.Text("placement") == "turned" ? q.Turned() : q.Anchored()))),
        "course" => Masked(c, Query.Course(c.Id("anchor"), c.Point("velocity"), c.Real("seconds"))),
        "touch" => Common(c, Query.Touch(c.Id("anchor"), c.Id("other_id"))),
        "pairs" => ToPairs(c),
        "project" => Common(c, c.Apply(
            Query.Project(c.Text("track"), c.Reals("points")), ("follow", q => q.Follow()),
            ("along", q => q.FollowFrom(c.Reals("along"))))),
        "locate" => Common(c, c.Reals(c.Has("along") ? "along" : "track_distance").Length == 1
            ? Query.Locate(c.Text("track"), c.Place()) : Query.Locate(c.Text("track"), c.Places())),
        "standings" => Common(c, Query.Standings(c.Text("track"))),
        "gap" => Common(c, Query.Gap(c.Id("anchor"), c.Id("other_id"))),
        "neighbors" => Common(c, c.Apply(
            Query.Neighbors(c.Id("anchor")), ("behind", q => q.Behind()), ("within", q => q.Within(c.Real("within"))),
            ("whole_family", q => q.WholeFamily()))),
        "overtake" => Common(c, c.Apply(
            Query.Overtake(c.Id("anchor")), ("within", q => q.Within(c.Real("within"))),
            ("clearance", q => q.Clearance(c.Real("clearance"))), ("lead", q => q.Lead(c.Real("lead"))))),
        "steer" => Common(c, c.Apply(
            c.Has("lead") ? Query.Steer(c.Id("anchor"), c.Real("lead")) : Query.SteerByDistance(
                c.Id("anchor"),
                c.IsEach("lead_distance") ? Each.Of(c.List<int>("lead_distance")) : c.One<int>("lead_distance")),
            ("cross", q => q.Cross(c.Real("cross"))), ("track", q => q.Toward(c.Text("track"))))),
        var kind => throw new NotSupportedException(kind),
    };

    public PairsQuery ToPairs(Command c) => Common(c, c.Apply(
        Query.Pairs(),
        ("layers", q => c.Ids("layers").Chunk(2).Aggregate(q, (sofar, masks) => sofar.Layer(masks[0], masks[1]))),
        ("seconds", q => q.Within(c.One<double>("seconds"))), ("skip_same_group", q => q.SkipSameGroup())));

    public WatchSpec ToWatch(Command c) => c.Apply(
        new WatchSpec(Named(c, "where")),
        ("anchor", w => c.IsEach("anchor") ? w.ForEach(c.Ids("anchor")) : w.For(c.One<ulong>("anchor"))),
        ("include_anchor", w => w.IncludeAnchor()), ("margin", w => w.LeaveMargin(c.Real("margin"))),
        ("stay_while", w => w.StayWhile(Named(c, "stay_while"))), ("cap", w => w.Cap(c.Integer("cap"))),
        ("band_limits", w => w.Bands(c.Reals("band_limits"))), ("from", w => w.From(c.Point("from"))),
        ("budget", w => w.Budget(c.Integer("budget"))), ("always", w => w.Always(c.Ids("always"))),
        ("always_count", w => w.Always(c.Ids("always"), c.List<int>("always_count"))));

    private static Region ToRegion(Command c, Region[] operands) => c.Words[2] switch
    {
        "sphere" => Sphere(c.Point("center"), c.Real("radius")),
        "box" => Box(c.Point("low"), c.Point("high")),
        "oriented_box" => OrientedBox(c.Point("center"), c.Point("half_extents"), c.Turn()),
        "capsule" => Capsule(c.Point("from"), c.Point("to"), c.Real("radius")),
        "cone" => Cone(c.Point("from"), c.Point("direction"), c.Real("half_angle"), c.Real("range")),
        "around" => Around(c.Real("radius")),
        "circle" => Bounded(c, Circle(c.Point("center"), c.Real("radius"))),
        "sector" => Bounded(c, Sector(c.Point("center"), c.Point("direction"), c.Real("half_angle"), c.Real("radius"))),
        "polygon" => Bounded(c, Polygon(c.Reals("points"))),
        "track_range" => c.Apply(
            OnTrack(c.Has("track") ? c.Text("track") : null),
            ("track_distance", r => c.List<int>("track_distance") is var ends && c.IsEach("track_distance")
                ? r.Distances(Each.Of(ends)) : r.Distances(ends[0], ends[1])),
            ("along", r => r.Alongs(c.Point("along"))), ("cross", r => r.Cross(c.Point("cross"))),
            ("whole_family", r => r.WholeFamily())),
        "anchored" => ((Shape)operands[0]).Anchored(),
        "turned" => ((Shape)operands[0]).Turned(),
        "center" => ((Shape)operands[0]).ByCenter(),
        "inside" => ((Shape)operands[0]).WhollyInside(),
        "any_tag" => AnyTag(c.Integer("tags")),
        "all_tags" => AllTags(c.Integer("tags")),
        "shares_tag" => SharesTag(c.Integer("tags")),
        "in_group" => InGroup(c.Integer("group")),
        "in_phase" => InPhase(c.Integer("phase")),
        "in_exact_phase" => InExactPhase(c.Integer("phase")),
        "same_group" => SameGroup,
        "same_phase" => SamePhase,
        "same_exact_phase" => SameExactPhase,
        "any_phase" => AnyPhase,
        "one_of" => c.Has("count") ? OneOf(c.Ids("id"), c.List<int>("count")) : OneOf(c.Ids("id")),
        "visible" when c.Flag("unblocked") => VisibleIf(Lines(c), c.Flag("on_ground")),
        "visible" => c.Flag("on_ground") ? VisibleOnGround : Visible,
        "unblocked" => Lines(c),
        "everything" => Everything,
        "nothing" => Nothing,
        "expression" => Expression(c.Text("expression")),
        "and" => operands.Aggregate((a, b) => a & b),
        "or" => operands.Aggregate((a, b) => a | b),
        "not" => !operands[0],
        "seen_by" => SeenBy(
            operands[0], c.Flag("unblocked") ? Lines(c) : null, c.Flag("on_ground"),
            c.Has("shares_tag") ? c.Integer("shares_tag") : default(IntegerParameter?)),
        "margin" => operands[0].WithMargin(c.Real("margin")),
        var kind => throw new NotSupportedException(kind),
    };

    private static Shape Bounded(Command c, GroundShape shape) =>
        c.Has("height") ? shape.Height(c.Point("height")) : shape;

    private static UnblockedRegion Lines(Command c) => c.Apply(
        Unblocked, ("eye_height", r => r.Eye(c.Real("eye_height"))),
        ("target_height", r => r.Target(c.Real("target_height"))),
        ("obstacle_mask", r => r.Obstacles(c.Integer("obstacle_mask"))));

    private Region Named(Command c, string key) => _regions[c.Text(key)];

    private T Masked<T>(Command c, T query) where T : ObstacleQuery<T> =>
        Common(c, c.Apply(query, ("obstacle_mask", q => q.Obstacles(c.Integer("obstacle_mask")))));

    private T Common<T>(Command c, T query) where T : Query<T> => c.Apply(
        query, ("where", q => q.Where(Named(c, "where"))),
        ("anchor", q => c.IsEach("anchor") ? q.ForEach(c.Ids("anchor")) : q.For(c.One<ulong>("anchor"))),
        ("limit", q => q.Limit(c.One<int>("limit"))), ("count_only", q => q.CountOnly()),
        ("at_version", q => q.AtVersion(c.One<ulong>("at_version"))),
        ("at_frame", q => q.AtFrame(c.One<ulong>("at_frame"))),
        ("at_time", q => q.AtTime(c.One<double>("at_time"))), ("ahead", q => q.Ahead(c.One<double>("ahead"))),
        ("with", q => q.With(c.With())));
}
