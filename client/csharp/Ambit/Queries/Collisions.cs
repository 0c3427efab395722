using System;
using Ambit.Native;

namespace Ambit
{
    public abstract partial class Query
    {
        /// <summary>What does a ray hit? First hit first, ties by id, with <see cref="Answer.Fractions"/>.</summary>
        public static CastQuery Cast(PointParameter from, PointParameter to) =>
            new CastQuery((Key.From, from.Value), (Key.To, to.Value));

        /// <summary>What blocks the line between two entities' centres? An empty answer is a clear line.</summary>
        public static LineOfSightQuery LineOfSight(IdParameter viewers, IdParameter targets) =>
            new LineOfSightQuery((Key.Anchor, viewers.Value), (Key.OtherId, targets.Value));

        /// <summary>
        /// What would an entity hit at this velocity, while the others keep theirs? First hit first, with
        /// <see cref="Answer.Times"/>.
        /// </summary>
        public static PlainObstacleQuery Course(IdParameter movers, PointParameter velocities, RealParameter seconds) =>
            new PlainObstacleQuery(
                AskKind.Course, (Key.Anchor, movers.Value), (Key.Velocity, velocities.Value),
                (Key.Seconds, seconds.Value));

        /// <summary>
        /// What is in the way of a shape? Merely touching does not count, and an empty answer is a fit.
        /// </summary>
        public static FitQuery Fit(Shape shape) => new FitQuery((Key.Shape, Value.Of(shape, nameof(shape))));

        /// <summary>The same for a body at a pose.</summary>
        public static FitQuery Fit(string body, PointParameter position, OrientationParameter orientation = default) =>
            new FitQuery(orientation.AddTo((Key.Body, Value.Of(body, nameof(body))), (Key.Position, position.Value)));

        /// <summary>Do two entities touch? The answer is the second if so, and empty if not.</summary>
        public static PlainQuery Touch(IdParameter firsts, IdParameter seconds) =>
            Between(AskKind.Touch, firsts, seconds);

        /// <summary>
        /// Which entities touch each other? One question, with a row for each pair: <see cref="Answer.Ids"/> below
        /// <see cref="Answer.OtherIds"/>. For only the changes, see <see cref="ContactTracker"/>.
        /// </summary>
        public static PairsQuery Pairs() => new PairsQuery();

        private static PlainQuery Between(AskKind kind, IdParameter anchors, IdParameter others) =>
            new PlainQuery(kind, (Key.Anchor, anchors.Value), (Key.OtherId, others.Value));
    }

    /// <summary>From <see cref="Query.Cast"/>.</summary>
    public sealed class CastQuery : ObstacleQuery<CastQuery>
    {
        internal CastQuery(params Setting[] settings) : base(AskKind.Cast, settings)
        {
        }

        /// <summary>Moves a sphere along the ray.</summary>
        public CastQuery Radius(RealParameter radius) => Set(Key.Radius, radius.Value);

        /// <summary>Or moves a body.</summary>
        public CastQuery Body(string name, OrientationParameter orientation = default) =>
            Copy(orientation.AddTo(Settings.Without(Key.Orientation).With(Key.Body, Value.Of(name, nameof(name)))));

        /// <summary>Measures both ends from the anchor's centre.</summary>
        public CastQuery Anchored() => Place(Placement.Anchored);

        /// <summary>That, and turns with the anchor.</summary>
        public CastQuery Turned() => Place(Placement.Turned);
    }

    /// <summary>From <see cref="Query.LineOfSight"/>.</summary>
    public sealed class LineOfSightQuery : ObstacleQuery<LineOfSightQuery>
    {
        internal LineOfSightQuery(params Setting[] settings) : base(AskKind.LineOfSight, settings)
        {
        }

        /// <summary>Raises the viewer's end of the line above its centre. Needs 3 dimensions.</summary>
        public LineOfSightQuery Eye(RealParameter height) => Set(Key.EyeHeight, height.Value);

        /// <summary>The same for the other end.</summary>
        public LineOfSightQuery Target(RealParameter height) => Set(Key.TargetHeight, height.Value);
    }

    /// <summary>From <see cref="Query.Fit(Shape)"/>.</summary>
    public sealed class FitQuery : ObstacleQuery<FitQuery>
    {
        internal FitQuery(params Setting[] settings) : base(AskKind.Fit, settings)
        {
        }

        /// <summary>Measures the pose or shape from the anchor's centre.</summary>
        public FitQuery Anchored() => Place(Placement.Anchored);

        /// <summary>That, and turns with the anchor.</summary>
        public FitQuery Turned() => Place(Placement.Turned);
    }

    /// <summary>From <see cref="Query.Pairs"/>. It takes no anchor, and no column but contacts.</summary>
    public sealed class PairsQuery : Query<PairsQuery>
    {
        internal PairsQuery() : base(AskKind.Pairs, Array.Empty<Setting>())
        {
        }

        /// <summary>
        /// Matches the pairs in which one has a bit of each mask; 0 matches any entity. A pair counts if it matches any
        /// of up to 64 layers, or if there are none.
        /// </summary>
        public PairsQuery Layer(ulong tags, ulong otherTags)
        {
            ReadOnlyMemory<ulong> earlier = (Settings.Find(Key.Layers)?.Source as Column<ulong>)?.Values ?? default;
            var masks = new ulong[earlier.Length + 2];
            earlier.CopyTo(masks);
            (masks[^2], masks[^1]) = (tags, otherTags);
            return Set(Key.Layers, Value.Shared<ulong>(masks));
        }

        /// <summary>
        /// Looks ahead: the pairs that touch within this many seconds, with <see cref="Answer.Times"/>.
        /// </summary>
        public PairsQuery Within(double seconds) => Set(Key.Seconds, seconds);

        /// <summary>Leaves out the pairs whose entities are in one group. Group 0 is none.</summary>
        public PairsQuery SkipSameGroup() => Set(Key.SkipSameGroup, true);
    }
}
