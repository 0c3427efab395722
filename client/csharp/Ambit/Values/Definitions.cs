using System;

namespace Ambit
{
    /// <summary>
    /// A set of 1 to 65,536 spheres, shared by the entities that name it. Such an entity touches a shape if any sphere
    /// does, and is inside it if all are; its own radius is not used.
    /// </summary>
    public sealed class Body
    {
        /// <summary>Keeps the arrays, which are read when the body is defined.</summary>
        public Body(string name, ReadOnlyMemory<double> centers, ReadOnlyMemory<double> radii)
        {
            Name = Require.NotNull(name, nameof(name));
            Centers = centers;
            Radii = radii;
        }

        /// <summary>1 to 256 bytes.</summary>
        public string Name { get; }
        /// <summary>From the entity's position, unturned: x, y, z, x, y, z...</summary>
        public ReadOnlyMemory<double> Centers { get; }
        /// <summary>One for each centre.</summary>
        public ReadOnlyMemory<double> Radii { get; }
    }

    /// <summary>A circuit or a road. Its points have two coordinates, on the world's ground axes.</summary>
    public sealed class Track
    {
        /// <summary>Give it <see cref="Points"/> or <see cref="Bezier"/>, and widths.</summary>
        public Track(string name) => Name = Require.NotNull(name, nameof(name));

        /// <summary>1 to 256 bytes.</summary>
        public string Name { get; }
        /// <summary>
        /// The centre line from the start line on, as x, y, x, y...: at least 3 points, or 2 if open.
        /// </summary>
        public ReadOnlyMemory<double> Points { get; set; }
        /// <summary>Or the control points of cubic Bezier curves: 3n + 1 points for n curves.</summary>
        public ReadOnlyMemory<double> Bezier { get; set; }
        /// <summary>
        /// Widths above 0: one for the whole track, or one for each point, or for each end of a curve.
        /// </summary>
        public ReadOnlyMemory<double> Left { get; set; }
        /// <summary>As <see cref="Left"/>.</summary>
        public ReadOnlyMemory<double> Right { get; set; }
        /// <summary>A road with two ends, which runs from distance 0 to <see cref="TrackDistance.OneLap"/>.</summary>
        public bool IsOpen { get; set; }
        /// <summary>The longest segment to resample the line into; 0 to have it chosen.</summary>
        public double Spacing { get; set; }
        /// <summary>Points in driving order. Empty for the centre line.</summary>
        public ReadOnlyMemory<double> RacingLine { get; set; }
        /// <summary>Makes this a branch, such as a pit lane, whose length maps evenly onto that track's.</summary>
        public string? Parent { get; set; }
        /// <summary>Where on the parent a branch starts and ends. Empty for where its ends are nearest.</summary>
        public ReadOnlyMemory<double> ParentAlongs { get; set; }
    }
}
