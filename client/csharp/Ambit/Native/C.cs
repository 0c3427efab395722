using System;
using System.Runtime.InteropServices;

namespace Ambit.Native
{
    // The functions of libambit_c.so, under their own names. Every type is blittable, so no runtime
    // has anything to marshal. Those that return a StatusCode are followed by Check().
    internal static unsafe class C
    {
        private const string Library = "ambit_c";

        [DllImport(Library)]
        internal static extern byte* ambit_last_error();

        [DllImport(Library)]
        internal static extern StatusCode ambit_client_new(byte* address, Field* fields, UIntPtr count, IntPtr* client);
        [DllImport(Library)]
        internal static extern void ambit_client_free(IntPtr client);
        [DllImport(Library)]
        internal static extern StatusCode ambit_client_open_world(
            IntPtr client, byte* name, Field* fields, UIntPtr count, IntPtr* world);
        [DllImport(Library)]
        internal static extern StatusCode ambit_client_create_world(
            IntPtr client, byte* name, Field* fields, UIntPtr count, IntPtr* world);
        [DllImport(Library)]
        internal static extern StatusCode ambit_client_delete_world(IntPtr client, byte* name);
        [DllImport(Library)]
        internal static extern StatusCode ambit_client_subscribe(
            IntPtr client, byte* world, Field* fields, UIntPtr count, IntPtr* subscription);
        [DllImport(Library)]
        internal static extern StatusCode ambit_client_describe(
            IntPtr client, InfoKind kind, byte* world, IntPtr* info, UIntPtr* rows);
        [DllImport(Library)]
        internal static extern StatusCode ambit_info_get(IntPtr info, UIntPtr row, Key key, Field* value);
        [DllImport(Library)]
        internal static extern void ambit_info_free(IntPtr info);

        [DllImport(Library)]
        internal static extern StatusCode ambit_region_new(
            RegionKind kind, Field* fields, UIntPtr count, IntPtr* region);
        [DllImport(Library)]
        internal static extern void ambit_region_free(IntPtr region);

        [DllImport(Library)]
        internal static extern StatusCode ambit_tick_new(int dimensions, IntPtr* tick);
        [DllImport(Library)]
        internal static extern void ambit_tick_free(IntPtr tick);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tick_clear(IntPtr tick);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tick_write(IntPtr tick, WriteKind kind, Field* fields, UIntPtr count);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tick_ask(
            IntPtr tick, AskKind kind, Field* fields, UIntPtr count, uint* query);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tick_watch(
            IntPtr tick, WatchKind kind, Field* fields, UIntPtr count, Field* added);

        [DllImport(Library)]
        internal static extern void ambit_world_free(IntPtr world);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_get(IntPtr world, Key key, Field* value);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_run(
            IntPtr world, IntPtr tick, Field* fields, UIntPtr count, IntPtr* reply);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_send(IntPtr world, IntPtr tick, Field* fields, UIntPtr count);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_poll(IntPtr world, IntPtr* reply);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_wait(IntPtr world, IntPtr* reply);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_set_signal(IntPtr world, IntPtr signal);

        [DllImport(Library)]
        internal static extern void ambit_reply_free(IntPtr reply);
        [DllImport(Library)]
        internal static extern StatusCode ambit_reply_get(IntPtr reply, Key key, Field* value);
        [DllImport(Library)]
        internal static extern StatusCode ambit_reply_column(IntPtr reply, uint query, Key key, Field* column);

        [DllImport(Library)]
        internal static extern StatusCode ambit_tracker_new(Field* fields, UIntPtr count, IntPtr* tracker);
        [DllImport(Library)]
        internal static extern void ambit_tracker_free(IntPtr tracker);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tracker_ask(IntPtr tracker, IntPtr tick, uint* query);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tracker_apply(IntPtr tracker, IntPtr reply, uint query);
        [DllImport(Library)]
        internal static extern StatusCode ambit_tracker_get(IntPtr tracker, Key key, Field* value);

        [DllImport(Library)]
        internal static extern void ambit_watch_free(IntPtr watch);
        [DllImport(Library)]
        internal static extern StatusCode ambit_watch_get(IntPtr watch, Key key, Field* value);
        [DllImport(Library)]
        internal static extern StatusCode ambit_watch_band(IntPtr watch, ulong id, int* band);
        [DllImport(Library)]
        internal static extern StatusCode ambit_watch_status(IntPtr watch);
        [DllImport(Library)]
        internal static extern StatusCode ambit_watch_listen(IntPtr watch, int toMembers);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_take_callbacks(IntPtr world, Field* columns, UIntPtr count);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_take_callbacks(
            IntPtr subscription, Field* columns, UIntPtr count);
        [DllImport(Library)]
        internal static extern StatusCode ambit_world_put_back(IntPtr world, IntPtr reply);

        [DllImport(Library)]
        internal static extern void ambit_subscription_free(IntPtr subscription);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_get(IntPtr subscription, Key key, Field* value);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_status(IntPtr subscription);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_watch(
            IntPtr subscription, WatchKind kind, Field* fields, UIntPtr count, Field* added);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_poll(IntPtr subscription, IntPtr* update);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_set_signal(IntPtr subscription, IntPtr signal);
        [DllImport(Library)]
        internal static extern StatusCode ambit_subscription_positions(
            IntPtr subscription, ulong* ids, UIntPtr count, double* positions);
        [DllImport(Library)]
        internal static extern void ambit_update_free(IntPtr update);
        [DllImport(Library)]
        internal static extern StatusCode ambit_update_get(IntPtr update, Key key, Field* value);

        [DllImport(Library)]
        internal static extern StatusCode ambit_signal_new(IntPtr* signal);
        [DllImport(Library)]
        internal static extern void ambit_signal_free(IntPtr signal);
        [DllImport(Library)]
        internal static extern StatusCode ambit_signal_wait(IntPtr signal, long timeoutMs);
        [DllImport(Library)]
        internal static extern StatusCode ambit_signal_raise(IntPtr signal);

        [DllImport(Library)]
        internal static extern int ambit_lap_of(int distance);
        [DllImport(Library)]
        internal static extern int ambit_fraction_of(int distance);
        [DllImport(Library)]
        internal static extern int ambit_advance_by(int distance, int steps);
        [DllImport(Library)]
        internal static extern int ambit_in_lap(int lap, int distance);
        [DllImport(Library)]
        internal static extern int ambit_in_nearest_lap(int previous, int distance);
        [DllImport(Library)]
        internal static extern int ambit_race_gap(int from, int to);
        [DllImport(Library)]
        internal static extern int ambit_forward_gap(int from, int to);
        [DllImport(Library)]
        internal static extern int ambit_wrapped_gap(int from, int to);
        [DllImport(Library)]
        internal static extern int ambit_on_stretch(int distance, int from, int to);
        [DllImport(Library)]
        internal static extern double ambit_to_laps(int distance);
        [DllImport(Library)]
        internal static extern int ambit_from_laps(double laps);

        // The message belongs to the thread, so this must come straight after the call.
        internal static AmbitException? ToError(this StatusCode code) =>
            code == StatusCode.Ok ? null
                : new AmbitException(code, Marshal.PtrToStringUTF8((IntPtr)ambit_last_error()));

        internal static void Check(this StatusCode code)
        {
            if (code != StatusCode.Ok) throw code.ToError()!;
        }
    }
}
