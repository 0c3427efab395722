using System;

namespace Ambit.Native
{
    // Arrays that only grow.
    internal static class Buffers
    {
        // Discards the contents if it has to grow.
        internal static void Reserve<T>(ref T[] buffer, int length)
        {
            if (buffer.Length < length) buffer = new T[Math.Max(length, 2 * buffer.Length)];
        }

        // Copies what the library owns, so that no span of the game's can outlive its memory.
        internal static ReadOnlySpan<T> Copy<T>(ReadOnlySpan<T> values, ref T[] buffer)
        {
            Reserve(ref buffer, values.Length);
            values.CopyTo(buffer);
            return buffer.AsSpan(0, values.Length);
        }
    }
}
