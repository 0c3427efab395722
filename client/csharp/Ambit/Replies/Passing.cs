using System;

namespace Ambit
{
    /// <summary>The answer to <see cref="Query.Overtake"/>.</summary>
    public readonly struct Passing
    {
        internal Passing(Answer answer)
        {
            ReadOnlySpan<double> widths = answer.FreeWidths, points = answer.SteeringPoints;
            Ahead = answer.Ids[0];
            Gap = answer.Gaps[0];
            GapDistance = answer.GapDistances[0];
            Left = new PassingSide(widths[0], (points[0], points[1]));
            Right = new PassingSide(widths[1], (points[2], points[3]));
        }

        /// <summary>The vehicle to pass.</summary>
        public ulong Ahead { get; }
        /// <summary>How far ahead it is, in world units.</summary>
        public double Gap { get; }
        /// <summary>The same as a <see cref="TrackDistance"/>.</summary>
        public int GapDistance { get; }
        /// <summary>The room on its left.</summary>
        public PassingSide Left { get; }
        /// <summary>The room on its right.</summary>
        public PassingSide Right { get; }
        /// <summary>The side with more room; the left, if they are equal.</summary>
        public PassingSide Roomier => Right.FreeWidth > Left.FreeWidth ? Right : Left;
    }

    /// <summary>The room on one side of a vehicle.</summary>
    public readonly struct PassingSide
    {
        internal PassingSide(double freeWidth, (double X, double Y) steeringPoint)
        {
            FreeWidth = freeWidth;
            SteeringPoint = steeringPoint;
        }

        /// <summary>
        /// From the vehicle's side to the track's edge, or to the next vehicle abreast. Never below 0.
        /// </summary>
        public double FreeWidth { get; }
        /// <summary>In the middle of that, on the ground axes.</summary>
        public (double X, double Y) SteeringPoint { get; }
    }
}
