using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>One place on a track, laps included.</summary>
    public readonly struct TrackPlace
    {
        private readonly bool _inWorldUnits;
        private readonly double _forward;
        private readonly double _across;

        private TrackPlace(bool inWorldUnits, double forward, double across)
        {
            _inWorldUnits = inWorldUnits;
            _forward = forward;
            _across = across;
        }

        internal Field Forward =>
            _inWorldUnits ? Field.Of(Key.Along, _forward) : Field.Of(Key.TrackDistance, (long)_forward);

        internal Field Across => Field.Of(_inWorldUnits ? Key.Offset : Key.Cross, _across);

        /// <summary>At a <see cref="TrackDistance"/>, and from -1 at the left edge to +1 at the right.</summary>
        public static TrackPlace AtDistance(int distance, double cross = 0) => new TrackPlace(false, distance, cross);

        /// <summary>The same in world units: along the centre line, and to the right of it.</summary>
        public static TrackPlace AtAlong(double along, double offset = 0) => new TrackPlace(true, along, offset);
    }

    /// <summary>
    /// Many places. The second column has a value for each, or one for all, or none for 0. Neither is copied until the
    /// places are written or asked about.
    /// </summary>
    public readonly struct TrackPlaces
    {
        internal readonly bool InWorldUnits;
        internal readonly ReadOnlyMemory<int> Distances;
        internal readonly ReadOnlyMemory<double> Alongs;
        internal readonly ReadOnlyMemory<double> Across;

        private TrackPlaces(
            bool inWorldUnits, ReadOnlyMemory<int> distances, ReadOnlyMemory<double> alongs,
            ReadOnlyMemory<double> across)
        {
            InWorldUnits = inWorldUnits;
            Distances = distances;
            Alongs = alongs;
            Across = across;
        }

        internal Key AcrossKey => InWorldUnits ? Key.Offset : Key.Cross;

        /// <summary>As <see cref="TrackPlace.AtDistance"/>.</summary>
        public static TrackPlaces AtDistances(
            ReadOnlyMemory<int> distances, ReadOnlyMemory<double> crosses = default) =>
            new TrackPlaces(false, distances, default, crosses);

        /// <summary>As <see cref="TrackPlace.AtAlong"/>.</summary>
        public static TrackPlaces AtAlongs(ReadOnlyMemory<double> alongs, ReadOnlyMemory<double> offsets = default) =>
            new TrackPlaces(true, default, alongs, offsets);
    }
}
