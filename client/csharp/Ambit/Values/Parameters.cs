// The values in a region, query or watch. Each is shared by all its questions, or is Each.Of(values).
using System;
using System.Numerics;
using Ambit.Native;

namespace Ambit
{
    /// <summary>A number, or a column of them.</summary>
    public readonly struct RealParameter
    {
        internal readonly Value Value;

        internal RealParameter(Value value) => Value = value;

        /// <summary>One for every question.</summary>
        public static implicit operator RealParameter(double value) => new RealParameter(value);
        /// <summary>One for each question.</summary>
        public static implicit operator RealParameter(Column<double> column) => new RealParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator RealParameter(Column<float> column) => new RealParameter(Value.Each(column));
    }

    /// <summary>A whole number that is not negative, or a column of them.</summary>
    public readonly struct IntegerParameter
    {
        internal readonly Value Value;

        internal IntegerParameter(Value value) => Value = value;

        /// <summary>One for every question.</summary>
        public static implicit operator IntegerParameter(ulong value) => new IntegerParameter(value);
        /// <summary>One for each question.</summary>
        public static implicit operator IntegerParameter(Column<ulong> column) =>
            new IntegerParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator IntegerParameter(Column<uint> column) =>
            new IntegerParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator IntegerParameter(Column<int> column) =>
            new IntegerParameter(Value.Each(column));
    }

    /// <summary>A <see cref="TrackDistance"/>, or a column of them.</summary>
    public readonly struct DistanceParameter
    {
        internal readonly Value Value;

        internal DistanceParameter(Value value) => Value = value;

        /// <summary>One for every question.</summary>
        public static implicit operator DistanceParameter(int value) => new DistanceParameter((long)value);
        /// <summary>One for each question.</summary>
        public static implicit operator DistanceParameter(Column<int> column) =>
            new DistanceParameter(Value.Each(column));
    }

    /// <summary>An entity's id, or an id for each question. Arrays are read when the query is asked.</summary>
    public readonly struct IdParameter
    {
        internal readonly Value Value;

        internal IdParameter(Value value) => Value = value;

        /// <summary>One for every question.</summary>
        public static implicit operator IdParameter(ulong id) => new IdParameter(id);
        /// <summary>One for each question.</summary>
        public static implicit operator IdParameter(ulong[] ids) => new IdParameter(Value.Each(Each.Of(ids)));
        /// <summary>One for each question.</summary>
        public static implicit operator IdParameter(Memory<ulong> ids) => new IdParameter(Value.Each(Each.Of(ids)));
        /// <summary>One for each question.</summary>
        public static implicit operator IdParameter(ReadOnlyMemory<ulong> ids) =>
            new IdParameter(Value.Each(Each.Of(ids)));
        /// <summary>One for each question.</summary>
        public static implicit operator IdParameter(Column<ulong> column) => new IdParameter(Value.Each(column));
    }

    /// <summary>Anything that makes a <see cref="Point"/>, or a column of points: vectors, or flat numbers.</summary>
    public readonly struct PointParameter
    {
        internal readonly Value Value;

        internal PointParameter(Value value) => Value = value;

        /// <summary>One for every question.</summary>
        public static implicit operator PointParameter(Point point) =>
            new PointParameter(Value.Shared<double>(point.ToArray()));
        /// <summary>One for every question.</summary>
        public static implicit operator PointParameter((double X, double Y) point) => (Point)point;
        /// <summary>One for every question.</summary>
        public static implicit operator PointParameter((double X, double Y, double Z) point) => (Point)point;
        /// <summary>One for every question.</summary>
        public static implicit operator PointParameter(Vector2 point) => (Point)point;
        /// <summary>One for every question.</summary>
        public static implicit operator PointParameter(Vector3 point) => (Point)point;
        /// <summary>One for every question.</summary>
        public static implicit operator PointParameter(double[] point) => (Point)point;
        /// <summary>One for each question.</summary>
        public static implicit operator PointParameter(Column<double> column) => new PointParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator PointParameter(Column<float> column) => new PointParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator PointParameter(Column<Vector2> column) =>
            new PointParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator PointParameter(Column<Vector3> column) =>
            new PointParameter(Value.Each(column));
    }

    /// <summary>An orientation, or a column of them. The default is unturned.</summary>
    public readonly struct OrientationParameter
    {
        internal readonly Value Value;

        private OrientationParameter(Value value) => Value = value.WithWidth(4);

        internal Setting[] AddTo(params Setting[] settings) =>
            Value.Source == null ? settings : settings.With(Key.Orientation, Value);

        /// <summary>One for every question.</summary>
        public static implicit operator OrientationParameter(Orientation orientation) =>
            new OrientationParameter(Value.Shared<Orientation>(new[] { orientation }));
        /// <summary>One for every question.</summary>
        public static implicit operator OrientationParameter(Quaternion orientation) => (Orientation)orientation;
        /// <summary>One for each question.</summary>
        public static implicit operator OrientationParameter(Column<Orientation> column) =>
            new OrientationParameter(Value.Each(column));
        /// <summary>One for each question.</summary>
        public static implicit operator OrientationParameter(Column<Quaternion> column) =>
            new OrientationParameter(Value.Each(column));
    }
}
