using System.Numerics;
using Ambit.Native;

namespace Ambit
{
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
