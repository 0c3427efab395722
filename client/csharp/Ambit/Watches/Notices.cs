using System;
using System.Collections.Generic;

namespace Ambit
{
    // The events that are due to be raised. They are gathered under the registry's lock and raised outside it, so a handler
    // sees every watch up to date and may call anything.
    internal sealed class Notices
    {
        // With no change, the watch's end.
        private readonly List<(Watch Watch, WatchEvent? Change)> _due = new List<(Watch, WatchEvent?)>();

        internal void Add(Watch watch, WatchEvent change) => _due.Add((watch, change));

        internal void AddEnd(Watch watch) => _due.Add((watch, null));

        // Raises them all, whatever any handler throws.
        internal void Raise()
        {
            List<Exception>? thrown = null;
            foreach ((Watch watch, WatchEvent? change) in _due)
            {
                if (watch.Handle.IsDisposed || watch.Registry.IsClosed) continue;
                try
                {
                    if (change.HasValue) watch.Raise(change.Value);
                    else watch.RaiseEnded();
                }
                catch (Exception exception)
                {
                    (thrown ??= new List<Exception>()).Add(exception);
                }
            }
            _due.Clear();
            if (thrown != null) throw new AggregateException("A watch's event handler threw.", thrown);
        }
    }
}
