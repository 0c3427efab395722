using System;
using System.Runtime.InteropServices;

namespace Ambit.Native
{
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
