using System;
using System.Runtime.InteropServices;
using Ambit.Native;

namespace Ambit
{
    /// <summary>What a <see cref="Tick"/> and a <see cref="Subscription"/> can both do to watches.</summary>
    public abstract unsafe class WatchEditor
    {
        private protected WatchEditor(WatchRegistry registry, object gate)
        {
            Registry = registry;
            Gate = gate;
        }

        // Held during every call of the library.
        internal object Gate { get; }
        private protected WatchRegistry Registry { get; }

        /// <summary>Adds a watch with a random key. It lasts until it ends, is dropped or is disposed.</summary>
        public Watch AddWatch(WatchSpec spec) => AddWatch(RandomKey(), spec);

        /// <summary>
        /// Adds one with a key, as a gateway needs in order to follow it. A key that is in use here passes to the new
        /// watch, and the old one ends. One that another <see cref="World"/> has refuses the tick.
        /// </summary>
        public Watch AddWatch(ulong key, WatchSpec spec) => Add(stackalloc[] { key }, true, spec)[0];

        /// <summary>Adds one for each anchor, or each row of the columns.</summary>
        public Watch[] AddWatches(WatchSpec spec) => Add(default, false, spec);

        /// <summary>Adds one for each key.</summary>
        public Watch[] AddWatches(ReadOnlySpan<ulong> keys, WatchSpec spec) => Add(keys, true, spec);

        /// <summary>
        /// Replaces every setting but keeps the members, so only the difference is reported. A watch that has ended
        /// starts again.
        /// </summary>
        public void ChangeWatch(Watch watch, WatchSpec spec) => ChangeWatches(One(ref watch), spec);

        /// <summary>The same for many, each with its own row of the columns.</summary>
        public void ChangeWatches(ReadOnlySpan<Watch> watches, WatchSpec spec)
        {
            using var call = Call.Begin(Registry.Dimensions);
            call.Add(watches);
            call.Add(Require.NotNull(spec, nameof(spec)).Settings);
            foreach (Watch watch in watches) watch.CheckMayJoin(Registry);
            lock (Gate)
            {
                Edit(WatchKind.Change, call, null);
                for (int row = 0; row < watches.Length; ++row) watches[row].Anchor = spec.AnchorOf(row);
                Edited(watches);
            }
        }

        /// <summary>Its members leave, and it ends. One that has already ended is ignored.</summary>
        public void DropWatch(Watch watch) => DropWatches(One(ref watch));

        /// <summary>The same for many.</summary>
        public void DropWatches(ReadOnlySpan<Watch> watches)
        {
            using var call = Call.Begin();
            call.Add(watches);
            foreach (Watch watch in watches) watch.CheckMayJoin(Registry);
            lock (Gate)
            {
                Edit(WatchKind.Drop, call, null);
                Edited(watches);
            }
        }

        private protected abstract void Edit(WatchKind kind, Call call, Field* added);

        // Told of the watches of each edit that succeeds.
        private protected abstract void Edited(ReadOnlySpan<Watch> watches);

        private protected Watch[] Add(ReadOnlySpan<ulong> keys, bool hasKeys, WatchSpec? spec, bool follows = false)
        {
            using var call = Call.Begin(Registry.Dimensions);
            if (!follows) call.Add(Require.NotNull(spec, nameof(spec)).Settings);
            lock (Gate)
            {
                Field added;
                fixed (ulong* first = keys)
                {
                    if (hasKeys) call.Add(Field.Of(Key.Key, first, keys.Length));
                    Edit(follows ? WatchKind.Follow : WatchKind.Add, call, &added);
                }
                ReadOnlySpan<IntPtr> pointers = added.Span<IntPtr>();
                var watches = new Watch[pointers.Length];
                for (int row = 0; row < watches.Length; ++row)
                {
                    watches[row] = new Watch(pointers[row], Registry) { Anchor = spec?.AnchorOf(row) };
                }
                Edited(watches);
                return watches;
            }
        }

        private static ReadOnlySpan<Watch> One(ref Watch watch) => MemoryMarshal.CreateReadOnlySpan(ref watch, 1);

        private static ulong RandomKey()
        {
            Guid random = Guid.NewGuid();
            return ((ulong*)&random)[0] ^ ((ulong*)&random)[1];
        }
    }
}
