using System;
using System.Numerics;
using System.Runtime.InteropServices;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// An array or a span of floats, doubles or vectors. Points may be flat: x, y, z, x, y, z... For an engine's own
    /// vectors, use <c>MemoryMarshal.Cast&lt;Vector3, float&gt;</c>.
    /// </summary>
    public readonly ref struct RealSpan
    {
        internal readonly Numbers Numbers;

        private RealSpan(Numbers numbers) => Numbers = numbers;

        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(float[] values) => Of<float>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(Span<float> values) => Of<float>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(ReadOnlySpan<float> values) => Of<float>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(double[] values) => Of<double>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(Span<double> values) => Of<double>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(ReadOnlySpan<double> values) => Of<double>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(Vector2[] values) => Of<Vector2>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(Span<Vector2> values) => Of<Vector2>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(ReadOnlySpan<Vector2> values) => Of<Vector2>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(Vector3[] values) => Of<Vector3>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(Span<Vector3> values) => Of<Vector3>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator RealSpan(ReadOnlySpan<Vector3> values) => Of<Vector3>(values);

        private static RealSpan Of<T>(ReadOnlySpan<T> values) where T : unmanaged => new RealSpan(Numbers.Of(values));
    }

    /// <summary>
    /// An array or a span of <see cref="Orientation"/> or <see cref="Quaternion"/>.
    /// </summary>
    public readonly ref struct OrientationSpan
    {
        internal readonly Numbers Numbers;

        private OrientationSpan(Numbers numbers) => Numbers = numbers;

        /// <summary>Views the values.</summary>
        public static implicit operator OrientationSpan(Orientation[] values) => Of<Orientation>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator OrientationSpan(Span<Orientation> values) => Of<Orientation>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator OrientationSpan(ReadOnlySpan<Orientation> values) => Of<Orientation>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator OrientationSpan(Quaternion[] values) => Of<Quaternion>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator OrientationSpan(Span<Quaternion> values) => Of<Quaternion>(values);
        /// <summary>Views the values.</summary>
        public static implicit operator OrientationSpan(ReadOnlySpan<Quaternion> values) => Of<Quaternion>(values);

        private static OrientationSpan Of<T>(ReadOnlySpan<T> values) where T : unmanaged =>
            new OrientationSpan(Numbers.Of(values));
    }

    // A span of any type that the library reads.
    internal readonly unsafe ref struct Numbers
    {
        private readonly ReadOnlySpan<byte> _bytes;
        private readonly Layout _layout;
        private readonly int _count;

        private Numbers(ReadOnlySpan<byte> bytes, Layout layout, int count)
        {
            _bytes = bytes;
            _layout = layout;
            _count = count;
        }

        // An empty array is given, and so is refused where values are needed.
        internal bool IsGiven => _bytes != default;

        internal static Numbers Of<T>(ReadOnlySpan<T> values) where T : unmanaged =>
            new Numbers(MemoryMarshal.AsBytes(values), Element<T>.Layout, values.Length);

        // For `fixed`.
        public ref readonly byte GetPinnableReference() => ref _bytes.GetPinnableReference();

        // `width` is the numbers in one row.
        internal Field ToField(Key key, byte* pinned, int width)
        {
            _layout.CheckWidth(key, width);
            return Field.Of(key, _layout.Type == 0 ? Element<double>.Layout : _layout, pinned, _count);
        }
    }
}
