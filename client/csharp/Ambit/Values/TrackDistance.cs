using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// Distance round a track is an <see cref="int"/>, as 16.16 fixed point in laps: 0 is the start line, and 0x1C000
    /// three quarters through the second lap. Nothing here overflows: a distance wraps, and gaps stay right.
    /// </summary>
    public static class TrackDistance
    {
        /// <summary>The steps in a lap.</summary>
        public const int OneLap = C.OneLap;

        /// <summary>0 in the first lap, and -1 on a starting grid.</summary>
        public static int LapOf(int distance) => C.ambit_lap_of(distance);

        /// <summary>How far through its lap: 0 to 0xFFFF.</summary>
        public static int FractionOf(int distance) => C.ambit_fraction_of(distance);

        /// <summary>That many steps on, or back if negative.</summary>
        public static int AdvanceBy(int distance, int steps) => C.ambit_advance_by(distance, steps);

        /// <summary>The same point of the track, in the given lap.</summary>
        public static int InLap(int lap, int distance) => C.ambit_in_lap(lap, distance);

        /// <summary>
        /// The same point of the track, in the lap that puts it nearest to <paramref name="previous"/>.
        /// </summary>
        public static int InNearestLap(int previous, int distance) => C.ambit_in_nearest_lap(previous, distance);

        /// <summary>How far <paramref name="to"/> leads in the race, laps included.</summary>
        public static int RaceGap(int from, int to) => C.ambit_race_gap(from, to);

        /// <summary>How far <paramref name="from"/> must drive, ignoring laps: 0 to 0xFFFF.</summary>
        public static int ForwardGap(int from, int to) => C.ambit_forward_gap(from, to);

        /// <summary>How far <paramref name="to"/> is ahead by the shorter way: -0x8000 to 0x7FFF.</summary>
        public static int WrappedGap(int from, int to) => C.ambit_wrapped_gap(from, to);

        /// <summary>Whether a distance, in any lap, is on the stretch that runs forward between two others.</summary>
        public static bool IsOnStretch(int distance, int from, int to) => C.ambit_on_stretch(distance, from, to) != 0;

        /// <summary>As a number of laps.</summary>
        public static double ToLaps(int distance) => C.ambit_to_laps(distance);

        /// <summary>Rounds down. Gives 0 for NaN.</summary>
        public static int FromLaps(double laps) => C.ambit_from_laps(laps);
    }
}
