using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>What a server is.</summary>
    public sealed class ServerInfo
    {
        internal ServerInfo(Func<Key, Field> get)
        {
            Version = get(Key.ServerVersion).Text();
            SimdTarget = get(Key.SimdTarget).Text();
            DistanceKernel = get(Key.DistanceKernel).Text();
            Threads = (int)get(Key.Threads).Bits;
        }

        /// <summary>Such as "0.1.0".</summary>
        public string Version { get; }
        /// <summary>The instruction set that it uses.</summary>
        public string SimdTarget { get; }
        /// <summary>The kernel that it prunes with.</summary>
        public string DistanceKernel { get; }
        /// <summary>How many threads share a large tick.</summary>
        public int Threads { get; }
    }

    /// <summary>What a world holds.</summary>
    public sealed class WorldInfo
    {
        internal WorldInfo(Func<Key, Field> get)
        {
            Name = get(Key.Name).Text();
            ReadOnlySpan<int> axes = get(Key.GroundAxes).Span<int>();
            Settings = new WorldSettings
            {
                Dimensions = (int)get(Key.Dimensions).Bits,
                History = (int)get(Key.History).Bits,
                Axes = (Axes)get(Key.Axes).Bits,
                GroundAxes = (axes[0], axes[1]),
            };
            Instance = get(Key.Instance).Bits;
            Epoch = get(Key.Epoch).Bits;
            Version = get(Key.Version).Bits;
            Entities = (long)get(Key.Entities).Bits;
            Obstacles = (long)get(Key.Obstacles).Bits;
            Watches = (long)get(Key.Watches).Bits;
        }

        /// <summary>Its name on the server.</summary>
        public string Name { get; }
        /// <summary>What it was created with.</summary>
        public WorldSettings Settings { get; }
        /// <summary>Differs each time that the server starts.</summary>
        public ulong Instance { get; }
        /// <summary>Differs each time that the world is created.</summary>
        public ulong Epoch { get; }
        /// <summary>The number of ticks with writes that it has seen.</summary>
        public ulong Version { get; }
        /// <summary>How many entities it has.</summary>
        public long Entities { get; }
        /// <summary>How many obstacles.</summary>
        public long Obstacles { get; }
        /// <summary>How many watches, of every writer and subscriber.</summary>
        public long Watches { get; }
    }

    /// <summary>A track as the server has it.</summary>
    public sealed class TrackInfo
    {
        internal TrackInfo(Func<Key, Field> get)
        {
            double[] Reals(Key key) => get(key).Span<double>().ToArray();
            string parent = get(Key.Parent).Text();
            Track = new Track(get(Key.Name).Text())
            {
                Points = Reals(Key.Points),
                Bezier = Reals(Key.Bezier),
                Left = Reals(Key.Left),
                Right = Reals(Key.Right),
                IsOpen = get(Key.Open).Flag,
                Spacing = get(Key.Spacing).Real,
                RacingLine = Reals(Key.RacingLine),
                Parent = parent.Length == 0 ? null : parent,
                ParentAlongs = Reals(Key.ParentAlongs),
            };
            Length = get(Key.Length).Real;
            Segments = (int)get(Key.Segments).Bits;
        }

        /// <summary>Its definition.</summary>
        public Track Track { get; }
        /// <summary>Of the centre line, in world units.</summary>
        public double Length { get; }
        /// <summary>How many the centre line was resampled into.</summary>
        public int Segments { get; }
    }
}
