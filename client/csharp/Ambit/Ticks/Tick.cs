using System;
using System.Collections.Generic;
using Ambit.Native;

namespace Ambit
{
    /// <summary>Names a query within its tick, and finds its answers in the reply.</summary>
    public readonly struct QueryTicket
    {
        internal QueryTicket(uint index) => Index = (int)index;

        /// <summary>A tick's queries are numbered from 0.</summary>
        public int Index { get; }
    }

    /// <summary>
    /// One tick's writes and questions, from <see cref="World.NewTick"/>. The writes take effect together, as if in the
    /// order of the calls, and every question sees them all. Each call copies what it is given.
    /// </summary>
    /// <remarks>
    /// A call with a bad value, or a span of the wrong size, throws <see cref="AmbitException"/> and adds nothing, so
    /// the rest of the tick is still good. Only the server knows which bodies, tracks and geometries exist, so writing
    /// an unknown one refuses the whole tick.
    /// </remarks>
    public sealed unsafe partial class Tick : WatchEditor, IDisposable
    {
        private readonly List<Watch> _edited = new List<Watch>();
        // Those that event handlers have edited since the tick was last sent.
        private readonly List<Watch> _editedByHandlers = new List<Watch>();
        private byte[] _name = Array.Empty<byte>();

        internal Tick(WatchRegistry registry) : base(registry, new object())
        {
            IntPtr tick;
            C.ambit_tick_new(registry.Dimensions, &tick).Check();
            Handle = new Handle(tick, C.ambit_tick_free, nameof(Tick));
        }

        internal Handle Handle { get; }

        /// <summary>Asks who is in a region.</summary>
        public QueryTicket Ask(Region region)
        {
            using var call = Call.Begin(Registry.Dimensions);
            call.Add(Key.Where, Value.Of(region, nameof(region)));
            return Ask(AskKind.Select, call);
        }

        /// <summary>Adds a query, with the values that its columns have now.</summary>
        public QueryTicket Ask(Query query)
        {
            using var call = Call.Begin(Registry.Dimensions);
            call.Add(Require.NotNull(query, nameof(query)).Settings);
            return Ask(query.Kind, call);
        }

        /// <summary>Asks which of a tracker's contacts have begun and ended.</summary>
        public QueryTicket Ask(ContactTracker tracker)
        {
            lock (Gate)
            {
                using Lease tick = Handle.Lease();
                return Require.NotNull(tracker, nameof(tracker)).Ask(tick);
            }
        }

        /// <summary>The game's own frame number, which the reply echoes and a world's history records.</summary>
        public void SetFrame(ulong frame) => Write(WriteKind.Clock, stackalloc[] { Field.Of(Key.Frame, frame) });

        /// <summary>The same for its time.</summary>
        public void SetTime(double time) => Write(WriteKind.Clock, stackalloc[] { Field.Of(Key.Time, time) });

        /// <summary>Empties the tick, and keeps its memory for the next.</summary>
        /// <remarks>
        /// What watches' event handlers have added since it was last sent stays, to go with the next, and their tickets
        /// stay good. Inside a handler, it leaves nothing.
        /// </remarks>
        public void Clear()
        {
            lock (Gate)
            {
                using Lease tick = Handle.Lease();
                C.ambit_tick_clear(tick).Check();
                if (WatchRegistry.IsRaising) _editedByHandlers.Clear();
                _edited.Clear();
                _edited.AddRange(_editedByHandlers);
            }
        }

        /// <summary>Frees it. A tick that was sent is unaffected.</summary>
        public void Dispose() => Handle.Dispose();

        internal void CheckIsOf(WatchRegistry registry)
        {
            if (registry != Registry) throw Require.Invalid("tick: is another World's");
        }

        // Call it once the tick has been sent. Requires both gates, the registry's first.
        internal void KeepWatches()
        {
            foreach (Watch watch in _edited) Registry.Keep(watch);
            _editedByHandlers.Clear();
        }

        private protected override void Edit(WatchKind kind, Call call, Field* added)
        {
            using Lease tick = Handle.Lease();
            fixed (Field* fields = call) C.ambit_tick_watch(tick, kind, fields, call.Count, added).Check();
        }

        private protected override void Edited(ReadOnlySpan<Watch> watches)
        {
            foreach (Watch watch in watches)
            {
                _edited.Add(watch);
                if (WatchRegistry.IsRaising) _editedByHandlers.Add(watch);
            }
        }

        private QueryTicket Ask(AskKind kind, Call call)
        {
            lock (Gate)
            {
                using Lease tick = Handle.Lease();
                uint query;
                fixed (Field* fields = call) C.ambit_tick_ask(tick, kind, fields, call.Count, &query).Check();
                return new QueryTicket(query);
            }
        }

        private void Write(WriteKind kind, ReadOnlySpan<Field> fields)
        {
            lock (Gate)
            {
                using Lease tick = Handle.Lease();
                fixed (Field* first = fields) C.ambit_tick_write(tick, kind, first, (UIntPtr)fields.Length).Check();
            }
        }

        // With one more field, which is a name.
        private void Write(WriteKind kind, Key key, string name, ReadOnlySpan<Field> fields)
        {
            Span<Field> all = stackalloc Field[fields.Length + 1];
            fields.CopyTo(all);
            lock (Gate)
            {
                int size = Text.Encode(Require.NotNull(name, nameof(name)), ref _name);
                fixed (byte* bytes = _name)
                {
                    all[fields.Length] = Field.Of(key, bytes, size);
                    Write(kind, all);
                }
            }
        }
    }
}
