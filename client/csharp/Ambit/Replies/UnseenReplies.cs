using System;
using System.Buffers;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Ambit.Native;

namespace Ambit
{
    // What the next reply must pass on of those to cancelled calls of RunAsync, which the game never gets.
    internal sealed class UnseenReplies
    {
        private readonly Dictionary<Key, ArrayBufferWriter<byte>> _columns =
            new Dictionary<Key, ArrayBufferWriter<byte>>();

        internal bool Recovered { get; private set; }
        internal bool OwnershipBegun { get; private set; }

        internal void Add(Reply reply)
        {
            Recovered |= reply.Recovered;
            OwnershipBegun |= reply.OwnershipBegun;
            WatchEvents events = reply.UncopiedEvents;
            Append(Key.Key, events.Keys);
            Append(Key.Count, events.Counts);
            Append(Key.Id, events.Ids);
            Append(Key.Change, events.Changes);
            Append(Key.Band, events.Bands);
            Append(Key.Ended, events.Ended);
        }

        // Leaves out of the ended watches those that have started again.
        internal void DropEnded(Func<ulong, bool> restarted)
        {
            ulong[] ended = Column<ulong>(Key.Ended).ToArray();
            _columns.Remove(Key.Ended);
            Append<ulong>(Key.Ended, Array.FindAll(ended, key => !restarted(key)));
        }

        internal ReadOnlySpan<T> Column<T>(Key key) where T : unmanaged =>
            _columns.TryGetValue(key, out ArrayBufferWriter<byte> bytes)
                ? MemoryMarshal.Cast<byte, T>(bytes.WrittenSpan)
                : default;

        private void Append<T>(Key key, ReadOnlySpan<T> values) where T : unmanaged
        {
            if (!_columns.TryGetValue(key, out ArrayBufferWriter<byte> bytes))
            {
                _columns[key] = bytes = new ArrayBufferWriter<byte>();
            }
            bytes.Write(MemoryMarshal.AsBytes(values));
        }
    }
}
