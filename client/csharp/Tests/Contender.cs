using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Ambit.Tests;

// The benchmark's ambit-csharp. tests/bench/README.md has the protocol.
internal static class Contender
{
    public static void Run()
    {
        using Stream input = Console.OpenStandardInput(), output = Console.OpenStandardOutput();
        using var client = new Client(
            Environment.GetEnvironmentVariable("AMBIT_SERVER"),
            new() { WaitForServer = true, Timeout = Fixture.Patience });
        using World world = client.CreateWorld("bench");
        using Tick tick = world.NewTick();
        Dictionary<ulong, Watch> watches = [];
        Reply? reply = null;

        var sizes = new ulong[5];
        while (input.ReadAtLeast(Bytes(sizes), Bytes(sizes).Length, throwOnEndOfStream: false) > 0)
        {
            double[] reachAndMargin = Read<double>(input, 2);
            ulong[] removed = Read<ulong>(input, sizes[0]), upserted = Read<ulong>(input, sizes[1]);
            ulong[] tags = Read<ulong>(input, sizes[1]), moved = Read<ulong>(input, sizes[2]);
            ulong[] anchors = Read<ulong>(input, sizes[3]), keys = Read<ulong>(input, sizes[4]);
            float[] positions = Read<float>(input, 3 * sizes[1]), radii = Read<float>(input, sizes[1]);
            float[] movedPositions = Read<float>(input, 3 * sizes[2]);

            double cpuStart = CpuMilliseconds();
            long start = Stopwatch.GetTimestamp();
            reply?.Dispose();
            tick.Clear();
            tick.Remove(removed);
            tick.Upsert(new EntityColumns(upserted) { Positions = positions, Radii = radii, Tags = tags });
            tick.Move(moved, movedPositions);
            Region around = Around(reachAndMargin[0]);
            if (keys.Length > 0)
            {
                WatchSpec spec = new WatchSpec(around).ForEach(anchors).IncludeAnchor().LeaveMargin(reachAndMargin[1]);
                foreach (Watch watch in tick.AddWatches(keys, spec)) watches[watch.Key] = watch;
            }
            bool asks = anchors.Length > keys.Length;
            QueryTicket ticket = asks ? tick.Ask(Query.In(around).IncludeAnchor().ForEach(anchors)) : default;
            reply = world.Run(tick);
            WatchEvents events = reply.Events;
            foreach (ulong key in events.Ended)
            {
                if (watches.Remove(key, out Watch? ended)) ended.Dispose();
            }
            ReadOnlySpan<int> counts = asks ? reply[ticket].Counts : events.Counts;
            ReadOnlySpan<ulong> found = asks ? reply[ticket].AllRows.Ids : events.Ids;
            Sum(found);
            double[] times = { Stopwatch.GetElapsedTime(start).TotalMilliseconds, CpuMilliseconds() - cpuStart };

            output.Write(Bytes(times));
            output.Write(Bytes([(ulong)counts.Length, (ulong)found.Length]));
            output.Write(MemoryMarshal.AsBytes(counts));
            output.Write(MemoryMarshal.AsBytes(found));
            output.Write(MemoryMarshal.AsBytes(events.Keys));
            output.Write(MemoryMarshal.AsBytes(events.Changes));
        }
    }

    private static T[] Read<T>(Stream input, ulong count) where T : struct
    {
        var values = new T[count];
        input.ReadExactly(Bytes(values));
        return values;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static ulong Sum(ReadOnlySpan<ulong> ids)
    {
        ulong sum = 0;
        foreach (ulong id in ids) sum += id;
        return sum;
    }

    // Process.TotalProcessorTime counts only hundredths of a second.
    private static double CpuMilliseconds() => (long)Clock().Value / 1000.0;

    [DllImport("libc", EntryPoint = "clock")]
    private static extern CLong Clock();

    private static Span<byte> Bytes<T>(T[] values) where T : struct => MemoryMarshal.AsBytes(values.AsSpan());
}
