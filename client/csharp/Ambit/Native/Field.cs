using System;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;

namespace Ambit.Native
{
    // ambit_field: a key, a type, and one number or an array. An array that goes in must stay
    // pinned during the call, and one that comes out belongs to the handle that gave it.
    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct Field
    {
        internal readonly Key Key;
        internal readonly FieldType Type;
        internal readonly FieldFlags Flags;
        internal readonly UIntPtr Size;
        internal readonly ulong Bits;

        internal Field(Key key, FieldType type, FieldFlags flags, long size, ulong bits)
        {
            Key = key;
            Type = type;
            Flags = flags;
            Size = (UIntPtr)size;
            Bits = bits;
        }

        internal int Count => checked((int)Size);
        internal bool Flag => Count != 0 && Bits != 0;
        internal double Real => BitConverter.Int64BitsToDouble((long)Bits);

        // An empty field, for the library to fill in.
        internal static Field Named(Key key) => new Field(key, default, default, 0, 0);

        internal static Field Of(Key key, ulong value) => new Field(key, FieldType.U64, FieldFlags.Inline, 1, value);

        internal static Field Of(Key key, long value) =>
            new Field(key, FieldType.I64, FieldFlags.Inline, 1, (ulong)value);

        internal static Field Of(Key key, double value) =>
            new Field(key, FieldType.F64, FieldFlags.Inline, 1, (ulong)BitConverter.DoubleToInt64Bits(value));

        internal static Field Of(Key key, bool flag) => Of(key, flag ? 1UL : 0UL);

        // In milliseconds, rounded up so that a short time does not become none.
        internal static Field Of(Key key, TimeSpan time) => Of(key, (long)Math.Ceiling(time.TotalMilliseconds));

        internal static Field Of<T>(Key key, T* data, int count) where T : unmanaged =>
            Of(key, Element<T>.Layout, data, count);

        internal static Field Of(Key key, Layout layout, void* data, int count, FieldFlags flags = FieldFlags.None) =>
            new Field(key, layout.Type, layout.Flags | flags, (long)count * Math.Max(layout.Width, 1), (ulong)data);

        internal ReadOnlySpan<T> Span<T>() where T : unmanaged => new ReadOnlySpan<T>((void*)Bits, Count);

        internal string Text() => Encoding.UTF8.GetString(Span<byte>());

        internal string[] Texts()
        {
            ReadOnlySpan<Text> texts = Span<Text>();
            var strings = new string[texts.Length];
            for (int i = 0; i < strings.Length; ++i) strings[i] = texts[i].ToString();
            return strings;
        }
    }

    // ambit_text
    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct Text
    {
        // Refuses half a surrogate pair, which would otherwise become another name.
        internal static readonly UTF8Encoding Utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        internal readonly byte* Data;
        internal readonly UIntPtr Size;

        internal Text(byte* data, int size)
        {
            Data = data;
            Size = (UIntPtr)size;
        }

        internal static byte[] Encode(string text, string parameter) => Utf8.GetBytes(Require.NotNull(text, parameter));

        // Returns the number of bytes.
        internal static int Encode(string text, ref byte[] buffer)
        {
            Buffers.Reserve(ref buffer, Utf8.GetMaxByteCount(text.Length));
            return Utf8.GetBytes(text, buffer);
        }

        internal static byte[] Terminated(string text, string parameter) =>
            Require.NotNull(text, parameter).Contains('\0', StringComparison.Ordinal)
                ? throw Require.Invalid($"{parameter}: has a null character")
                : Utf8.GetBytes(text + '\0');

        public override string ToString() => Encoding.UTF8.GetString(new ReadOnlySpan<byte>(Data, checked((int)Size)));
    }

    // How the elements of an array read as numbers.
    internal readonly struct Layout
    {
        internal readonly FieldType Type;
        internal readonly FieldFlags Flags;
        // The numbers in each, or 0 if each is a lone number.
        internal readonly int Width;

        internal Layout(FieldType type, int width = 0, FieldFlags flags = FieldFlags.None)
        {
            Type = type;
            Width = width;
            Flags = flags;
        }

        // The library sees only flat numbers, and would take two Vector3s for three points of a plane.
        internal void CheckWidth(Key key, int width)
        {
            if (Width != 0 && Width != width)
            {
                throw Require.Invalid($"{key}: has {Width} numbers in each element, but needs {width}");
            }
        }
    }

    internal static class Element<T> where T : unmanaged
    {
        // With no type, unless the library can read a T.
        internal static readonly Layout Layout = default(T) switch
        {
            byte _ => new Layout(FieldType.Char),
            int _ => new Layout(FieldType.I32),
            uint _ => new Layout(FieldType.U32),
            long _ => new Layout(FieldType.I64),
            ulong _ => new Layout(FieldType.U64),
            float _ => new Layout(FieldType.F32),
            double _ => new Layout(FieldType.F64),
            Vector2 _ => new Layout(FieldType.F32, 2),
            Vector3 _ => new Layout(FieldType.F32, 3),
            Quaternion _ => new Layout(FieldType.F32, 4, FieldFlags.Xyzw),
            Orientation _ => new Layout(FieldType.F64, 4),
            Text _ => new Layout(FieldType.Text),
            _ => default,
        };
    }
}
