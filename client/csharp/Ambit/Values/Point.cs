using System;
using System.Numerics;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// A position or a vector of up to 16 coordinates, which needs no allocation. A tuple such as
    /// <c>(x, y, z)</c>, a <see cref="Vector2"/>, a <see cref="Vector3"/> or an array converts to one.
    /// </summary>
    public unsafe struct Point
    {
        /// <summary>The most that a world can have.</summary>
        public const int MaxDimensions = 16;

        private fixed double _coordinates[MaxDimensions];

        /// <summary>A point of a plane.</summary>
        public Point(double x, double y)
        {
            Dimensions = 2;
            _coordinates[0] = x;
            _coordinates[1] = y;
        }

        /// <summary>A point of space.</summary>
        public Point(double x, double y, double z) : this(x, y)
        {
            Dimensions = 3;
            _coordinates[2] = z;
        }

        /// <summary>A point of any world.</summary>
        public Point(ReadOnlySpan<double> coordinates)
        {
            if (coordinates.Length > MaxDimensions)
            {
                throw Require.Invalid($"point: has {coordinates.Length} coordinates, but the most is {MaxDimensions}");
            }
            Dimensions = coordinates.Length;
            for (int axis = 0; axis < coordinates.Length; ++axis) _coordinates[axis] = coordinates[axis];
        }

        /// <summary>How many coordinates it has.</summary>
        public int Dimensions { get; }

        /// <summary>One coordinate.</summary>
        public double this[int axis]
        {
            get
            {
                Require.Index(axis, Dimensions, nameof(axis));
                return _coordinates[axis];
            }
        }

        /// <summary>Copies the coordinates.</summary>
        public static implicit operator Point((double X, double Y) point) => new Point(point.X, point.Y);
        /// <summary>Copies the coordinates.</summary>
        public static implicit operator Point((double X, double Y, double Z) point) =>
            new Point(point.X, point.Y, point.Z);
        /// <summary>Copies the coordinates.</summary>
        public static implicit operator Point(Vector2 point) => new Point(point.X, point.Y);
        /// <summary>Copies the coordinates.</summary>
        public static implicit operator Point(Vector3 point) => new Point(point.X, point.Y, point.Z);
        /// <summary>Copies the coordinates.</summary>
        public static implicit operator Point(double[] coordinates) => new Point(coordinates);

        /// <summary>Copies the coordinates.</summary>
        public double[] ToArray()
        {
            fixed (double* coordinates = _coordinates) return new Span<double>(coordinates, Dimensions).ToArray();
        }

        /// <summary>The coordinates, in brackets.</summary>
        public override string ToString() => $"({string.Join(", ", ToArray())})";

        internal static Field ToField(Key key, Point* point) => Field.Of(key, point->_coordinates, point->Dimensions);
    }
}
