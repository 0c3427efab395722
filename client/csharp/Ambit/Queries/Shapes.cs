using System;
using Ambit.Native;

namespace Ambit
{
    public partial class Region
    {
        /// <summary>The points within a radius of a centre.</summary>
        public static Shape Sphere(PointParameter center, RealParameter radius) =>
            new Shape(RegionKind.Sphere, (Key.Center, center.Value), (Key.Radius, radius.Value));

        /// <summary>The sphere about each question's anchor.</summary>
        public static Shape Around(RealParameter radius) => new Shape(RegionKind.Around, (Key.Radius, radius.Value));

        /// <summary>Axis-aligned, with <paramref name="low"/> at most <paramref name="high"/> on every axis.</summary>
        public static Shape Box(PointParameter low, PointParameter high) =>
            new Shape(RegionKind.Box, (Key.Low, low.Value), (Key.High, high.Value));

        /// <summary>Reaches <paramref name="halfExtents"/> from its centre along each of its own axes.</summary>
        public static Shape OrientedBox(
            PointParameter center, PointParameter halfExtents, OrientationParameter orientation = default) =>
            new Shape(
                RegionKind.OrientedBox,
                orientation.AddTo((Key.Center, center.Value), (Key.HalfExtents, halfExtents.Value)));

        /// <summary>The points within a radius of a segment.</summary>
        public static Shape Capsule(PointParameter from, PointParameter to, RealParameter radius) =>
            new Shape(RegionKind.Capsule, (Key.From, from.Value), (Key.To, to.Value), (Key.Radius, radius.Value));

        /// <summary>
        /// A field of view: within range of the apex, and within an angle (0 to pi) of the direction.
        /// </summary>
        public static Shape Cone(
            PointParameter apex, PointParameter direction, RealParameter halfAngle, RealParameter range) =>
            new Shape(
                RegionKind.Cone, (Key.From, apex.Value), (Key.Direction, direction.Value),
                (Key.HalfAngle, halfAngle.Value), (Key.Range, range.Value));

        /// <summary>A circle on the ground.</summary>
        public static GroundShape Circle(PointParameter center, RealParameter radius) =>
            new GroundShape(RegionKind.Circle, (Key.Center, center.Value.WithWidth(2)), (Key.Radius, radius.Value));

        /// <summary>The part of a circle within an angle (0 to pi) of the direction.</summary>
        public static GroundShape Sector(
            PointParameter center, PointParameter direction, RealParameter halfAngle, RealParameter radius) =>
            new GroundShape(
                RegionKind.Sector, (Key.Center, center.Value.WithWidth(2)),
                (Key.Direction, direction.Value.WithWidth(2)),
                (Key.HalfAngle, halfAngle.Value), (Key.Radius, radius.Value));

        /// <summary>
        /// 3 to 1024 corners, as x, y, x, y... It may be concave, but must not cross or touch itself.
        /// </summary>
        public static GroundShape Polygon(ReadOnlyMemory<double> corners) =>
            new GroundShape(RegionKind.Polygon, (Key.Points, Value.Shared(corners)));

        /// <summary>A whole track. With no name it must be <see cref="Shape.Anchored"/>, and is the anchor's.</summary>
        public static TrackRange OnTrack(string? track = null) =>
            track == null ? new TrackRange() : new TrackRange((Key.Track, Value.Of(track, nameof(track))));
    }

    /// <summary>A region with an extent. It selects the entities that touch it, boundary included.</summary>
    public class Shape : Region
    {
        internal Shape(RegionKind kind, params Setting[] settings) : base(kind, settings)
        {
        }

        /// <summary>The same shape, with its points measured from each question's anchor.</summary>
        public Shape Anchored() => new Shape(RegionKind.Anchored, Operand(this));

        /// <summary>That, and it turns with the anchor. A shape on the ground stays level.</summary>
        public Shape Turned() => new Shape(RegionKind.Turned, Operand(this));

        /// <summary>Selects the entities whose centre is in the shape.</summary>
        public Shape ByCenter() => new Shape(RegionKind.Center, Operand(this));

        /// <summary>Selects the entities that lie wholly in the shape.</summary>
        public Shape WhollyInside() => new Shape(RegionKind.Inside, Operand(this));
    }

    /// <summary>
    /// A shape on the world's two ground axes, so its points have two coordinates. It extends without end along every
    /// other axis.
    /// </summary>
    public sealed class GroundShape : Shape
    {
        internal GroundShape(RegionKind kind, params Setting[] settings) : base(kind, settings)
        {
        }

        /// <summary>Bounds it on the first of the other axes.</summary>
        public Shape Height(double low, double high) => Height((low, high));

        /// <summary>The same, given low then high, as in <c>Each.Of(lowsAndHighs)</c>.</summary>
        public Shape Height(PointParameter lowAndHigh) =>
            new Shape(Kind, Settings.With(Key.Height, lowAndHigh.Value.WithWidth(2)));
    }

    /// <summary>A stretch of a track. It selects only vehicles on that track, whatever their lap.</summary>
    public sealed class TrackRange : Shape
    {
        internal TrackRange(params Setting[] settings) : base(RegionKind.TrackRange, settings)
        {
        }

        /// <summary>
        /// Between two values of <see cref="TrackDistance"/>. On a circuit the stretch runs forward, and may wrap over
        /// the line. If it is anchored, both are measured from the anchor.
        /// </summary>
        public TrackRange Distances(int from, int to) =>
            Stretch(Key.TrackDistance, Value.Shared<int>(new[] { from, to }));

        /// <summary>The same, given two values for each question.</summary>
        public TrackRange Distances(Column<int> fromAndTo) => Stretch(Key.TrackDistance, Value.Each(fromAndTo));

        /// <summary>The same in world units.</summary>
        public TrackRange Alongs(double from, double to) => Alongs((from, to));

        /// <summary>The same, given two values for each question.</summary>
        public TrackRange Alongs(PointParameter fromAndTo) => Stretch(Key.Along, fromAndTo.Value.WithWidth(2));

        /// <summary>Bounds it across the track, where -1 is the left edge and +1 the right.</summary>
        public TrackRange Cross(double low, double high) => Cross((low, high));

        /// <summary>The same, given two values for each question.</summary>
        public TrackRange Cross(PointParameter lowAndHigh) =>
            new TrackRange(Settings.With(Key.Cross, lowAndHigh.Value.WithWidth(2)));

        /// <summary>Selects the vehicles on the track's parent and branches too.</summary>
        public TrackRange WholeFamily() => new TrackRange(Settings.With(Key.WholeFamily, true));

        private TrackRange Stretch(Key key, Value value) =>
            new TrackRange(Settings.Without(Key.TrackDistance).Without(Key.Along).With(key, value));
    }
}
