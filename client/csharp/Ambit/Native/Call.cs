using System;
using System.Buffers;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Ambit.Native
{
    // The fields of one call, and what must be held until it returns: pinned arrays, leases, and the
    // library's copies of regions. Each thread reuses one, so a call leaves no garbage.
    internal sealed unsafe class Call : IDisposable
    {
        [ThreadStatic]
        private static Call? _spare;

        private readonly List<MemoryHandle> _pins = new List<MemoryHandle>();
        private readonly List<Lease> _leases = new List<Lease>();
        private readonly List<IntPtr> _regions = new List<IntPtr>();
        private readonly List<IntPtr[]> _rented = new List<IntPtr[]>();
        // A stack: the fields of a region lie above those of whatever holds it.
        private Field[] _fields = new Field[32];
        private int _count;
        private int _dimensions;

        internal UIntPtr Count => (UIntPtr)_count;
        internal ReadOnlySpan<Field> Fields => _fields.AsSpan(0, _count);

        internal static Call Begin(int dimensions = 0)
        {
            Call call = _spare ?? new Call();
            _spare = null;
            call._dimensions = dimensions;
            return call;
        }

        // For `fixed`.
        public ref Field GetPinnableReference() => ref _fields[0];

        internal void Add(Field field)
        {
            if (_count == _fields.Length) Array.Resize(ref _fields, 2 * _count);
            _fields[_count++] = field;
        }

        internal void AddArray<T>(Key key, ReadOnlyMemory<T> values) where T : unmanaged =>
            Add(Field.Of(key, (T*)Hold(values.Pin()), values.Length));

        internal void Add(Key key, Value value) => Add(ToField(key, value));

        internal void Add(Setting[] settings)
        {
            foreach (Setting setting in settings) Add(setting.Key, setting.Value);
        }

        internal void Add(ReadOnlySpan<Watch> watches)
        {
            IntPtr* pointers = Pointers(watches.Length);
            for (int i = 0; i < watches.Length; ++i)
            {
                _leases.Add(Require.NotNull(watches[i], nameof(watches)).Handle.Lease());
                pointers[i] = _leases[_leases.Count - 1];
            }
            Add(Field.Of(Key.Watch, new Layout(FieldType.Watch), pointers, watches.Length));
        }

        // Skips one that was not given. The caller keeps it pinned.
        internal void Add(Key key, Numbers numbers, byte* pinned, int width)
        {
            if (numbers.IsGiven) Add(numbers.ToField(key, pinned, width));
        }

        internal void Add(Key key, IReadOnlyList<string> names)
        {
            int count = names.Count, room = 0;
            for (int i = 0; i < count; ++i)
            {
                room = checked(room + Text.Utf8.GetByteCount(Require.NotNull(names[i], nameof(names))));
            }
            var texts = (Text*)Pointers(checked(2 * count));
            var bytes = (byte*)Pointers(room / sizeof(IntPtr) + 1);
            for (int i = 0, used = 0; i < count; ++i)
            {
                int size = Text.Utf8.GetBytes(names[i], new Span<byte>(bytes + used, room - used));
                texts[i] = new Text(bytes + used, size);
                used += size;
            }
            Add(Field.Of(key, texts, count));
        }

        // Skips null.
        internal void AddText(Key key, string? text)
        {
            if (text != null) Add(key, new[] { text });
        }

        public void Dispose()
        {
            foreach (MemoryHandle pin in _pins) pin.Dispose();
            foreach (Lease lease in _leases) lease.Dispose();
            foreach (IntPtr region in _regions) C.ambit_region_free(region);
            foreach (IntPtr[] array in _rented) ArrayPool<IntPtr>.Shared.Return(array);
            _pins.Clear();
            _leases.Clear();
            _regions.Clear();
            _rented.Clear();
            _count = 0;
            _spare = this;
        }

        private Field ToField(Key key, Value value)
        {
            switch (value.Source)
            {
                case Column column:
                    column.Layout.CheckWidth(key, value.Width == 0 ? _dimensions : value.Width);
                    return Field.Of(key, column.Layout, Hold(column.Pin()), column.Count, value.Flags);
                case Region[] regions:
                    IntPtr* pointers = Pointers(regions.Length);
                    for (int i = 0; i < regions.Length; ++i) pointers[i] = Build(regions[i]);
                    return Field.Of(key, new Layout(FieldType.Region), pointers, regions.Length);
                case Region region:
                    return new Field(key, FieldType.Region, FieldFlags.Inline, 1, (ulong)Build(region));
                default:
                    return value.Type == 0
                        ? throw Require.Invalid($"{key}: has no value")
                        : new Field(key, value.Type, FieldFlags.Inline, 1, value.Bits);
            }
        }

        private IntPtr Build(Region region)
        {
            RuntimeHelpers.EnsureSufficientExecutionStack();
            int below = _count;
            Add(region.Settings);
            IntPtr built;
            fixed (Field* fields = _fields)
            {
                C.ambit_region_new(region.Kind, fields + below, (UIntPtr)(_count - below), &built).Check();
            }
            _regions.Add(built);
            _count = below;
            return built;
        }

        private void* Hold(MemoryHandle pin)
        {
            _pins.Add(pin);
            return pin.Pointer;
        }

        // Scratch memory.
        private IntPtr* Pointers(int count)
        {
            IntPtr[] array = ArrayPool<IntPtr>.Shared.Rent(count);
            _rented.Add(array);
            return (IntPtr*)Hold(array.AsMemory().Pin());
        }
    }
}
