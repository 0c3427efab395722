using System;
using Ambit.Native;

namespace Ambit
{
    public abstract partial class Query
    {
        /// <summary>
        /// Where does an entity touch obstacles? A row for each contact, deepest first. Moving the entity by a row's
        /// normal times its depth ends that contact.
        /// </summary>
        public static PlainObstacleQuery ObstacleContacts(IdParameter entities) =>
            new PlainObstacleQuery(AskKind.ObstacleContacts, (Key.Anchor, entities.Value));

        /// <summary>
        /// What is the ground at a point? The highest surface that faces up, at or below it: one row with
        /// <see cref="Answer.GroundHeights"/> and <see cref="Answer.Normals"/>, or none. Needs 3 dimensions.
        /// </summary>
        public static GroundQuery Ground(PointParameter point) => new GroundQuery((Key.Position, point.Value));
    }

    /// <summary>
    /// A kind of query that meets obstacles, which <see cref="Query{TSelf}.Where"/> does not filter. Their rows are
    /// marked in <see cref="Answer.Obstacles"/>.
    /// </summary>
    public abstract class ObstacleQuery<TSelf> : Query<TSelf> where TSelf : ObstacleQuery<TSelf>
    {
        private protected ObstacleQuery(AskKind kind, Setting[] settings) : base(kind, settings)
        {
        }

        /// <summary>Only obstacles with a bit of the mask count. With none, all in the anchor's phase do.</summary>
        public TSelf Obstacles(IntegerParameter mask) => Set(Key.ObstacleMask, mask.Value);
    }

    /// <summary>From <see cref="Query.Course"/> or <see cref="Query.ObstacleContacts"/>.</summary>
    public sealed class PlainObstacleQuery : ObstacleQuery<PlainObstacleQuery>
    {
        internal PlainObstacleQuery(AskKind kind, params Setting[] settings) : base(kind, settings)
        {
        }
    }

    /// <summary>From <see cref="Query.Ground"/>.</summary>
    public sealed class GroundQuery : ObstacleQuery<GroundQuery>
    {
        internal GroundQuery(params Setting[] settings) : base(AskKind.Ground, settings)
        {
        }

        /// <summary>Raises the point first, so that a surface this far above it counts.</summary>
        public GroundQuery Step(RealParameter step) => Set(Key.Step, step.Value);

        /// <summary>Measures the point from the anchor's centre.</summary>
        public GroundQuery Anchored() => Place(Placement.Anchored);

        /// <summary>That, and turns with the anchor.</summary>
        public GroundQuery Turned() => Place(Placement.Turned);
    }

    public partial class Region
    {
        /// <summary>Those whom no obstacle hides from the anchor. No margin or stay relaxes it.</summary>
        public static UnblockedRegion Unblocked { get; } = new UnblockedRegion();

        /// <summary>As <see cref="Visible"/>, where the anchor also needs its line to be unblocked.</summary>
        public static Region VisibleIf(UnblockedRegion lines, bool onGround = false) =>
            new Region(RegionKind.Visible, SightRules(Require.NotNull(lines, nameof(lines)), onGround));

        private static Setting[] SightRules(UnblockedRegion? lines, bool onGround) =>
            (lines?.Settings.With(Key.Unblocked, true) ?? Array.Empty<Setting>()).With(Key.OnGround, onGround);
    }

    /// <summary>From <see cref="Region.Unblocked"/>.</summary>
    public sealed class UnblockedRegion : Region
    {
        internal UnblockedRegion(params Setting[] settings) : base(RegionKind.Unblocked, settings)
        {
        }

        /// <summary>Raises the viewer's end of the line above its centre. Needs 3 dimensions.</summary>
        public UnblockedRegion Eye(RealParameter height) => With(Key.EyeHeight, height.Value);

        /// <summary>The same for the other end.</summary>
        public UnblockedRegion Target(RealParameter height) => With(Key.TargetHeight, height.Value);

        /// <summary>Only obstacles with a bit of the mask block. With none, all in the anchor's phase do.</summary>
        public UnblockedRegion Obstacles(IntegerParameter mask) => With(Key.ObstacleMask, mask.Value);

        private UnblockedRegion With(Key key, Value value) => new UnblockedRegion(Settings.With(key, value));
    }
}
