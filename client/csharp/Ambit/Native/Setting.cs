using System;

namespace Ambit.Native
{
    // What becomes a Field when a region, query or watch is given to the library.
    internal readonly struct Value
    {
        // A Column, a Region or an array of them. If null, the value is the one number in Bits.
        internal readonly object? Source;
        internal readonly FieldType Type;
        internal readonly FieldFlags Flags;
        internal readonly ulong Bits;
        // The numbers that make one row, or 0 for as many as the world has dimensions.
        internal readonly int Width;

        internal Value(object source, FieldFlags flags = FieldFlags.None, int width = 0) : this()
        {
            Source = source;
            Flags = flags;
            Width = width;
        }

        internal Value(Field number) : this()
        {
            Type = number.Type;
            Bits = number.Bits;
        }

        public static implicit operator Value(ulong number) => new Value(Field.Of(default, number));
        public static implicit operator Value(long number) => new Value(Field.Of(default, number));
        public static implicit operator Value(double number) => new Value(Field.Of(default, number));
        public static implicit operator Value(bool flag) => new Value(Field.Of(default, flag));

        internal static Value Of(string text, string parameter) => Shared<byte>(Text.Encode(text, parameter));

        internal static Value Of(Region region, string parameter) => new Value(Require.NotNull(region, parameter));

        internal static Value Shared<T>(ReadOnlyMemory<T> values) where T : unmanaged =>
            new Value(new Column<T>(values));

        internal static Value Each(Column column) =>
            new Value(Require.NotNull(column, nameof(column)), FieldFlags.Each);

        internal Value WithWidth(int width) => Source == null ? this : new Value(Source, Flags, width);
    }

    internal readonly struct Setting
    {
        internal readonly Key Key;
        internal readonly Value Value;

        private Setting(Key key, Value value)
        {
            Key = key;
            Value = value;
        }

        public static implicit operator Setting((Key Key, Value Value) pair) => new Setting(pair.Key, pair.Value);
    }

    // Arrays of settings are never changed, so whatever holds one is immutable.
    internal static class Settings
    {
        internal static Value? Find(this Setting[] settings, Key key)
        {
            foreach (Setting setting in settings)
            {
                if (setting.Key == key) return setting.Value;
            }
            return null;
        }

        internal static Setting[] Without(this Setting[] settings, Key key) =>
            Array.FindAll(settings, setting => setting.Key != key);

        // An orientation that was left at its default is not given.
        internal static Setting[] AddTo(this OrientationParameter turn, params Setting[] settings) =>
            turn.Value.Source == null ? settings : settings.With(Key.Orientation, turn.Value.WithWidth(4));

        internal static Setting[] With(this Setting[] settings, Key key, Value value)
        {
            int index = 0;
            while (index < settings.Length && settings[index].Key != key) ++index;
            var copy = new Setting[Math.Max(settings.Length, index + 1)];
            settings.CopyTo(copy, 0);
            copy[index] = (key, value);
            return copy;
        }
    }
}
