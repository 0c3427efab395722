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
        using var header = new BinaryReader(input);
        (int count, int questions) = ((int)header.ReadUInt64(), (int)header.ReadUInt64());
        (double radius, double range) = (header.ReadDouble(), header.ReadDouble());
        ulong[] ids = Enumerable.Range(0, count).Select(id => (ulong)id).ToArray(), askers = new ulong[questions];
        var positions = new float[3 * count];
        input.ReadExactly(Bytes(askers));
        input.ReadExactly(Bytes(positions));

        using var client = new Client(
            Environment.GetEnvironmentVariable("AMBIT_SERVER"),
            new() { WaitForServer = true, Timeout = Fixture.Patience });
        using World world = client.CreateWorld("bench");
        using Tick tick = world.NewTick();
        tick.Upsert(new EntityColumns(ids) { Positions = positions, Radii = new[] { radius } });
        Reply reply = world.Run(tick);

        while (input.ReadAtLeast(Bytes(positions), Bytes(positions).Length, throwOnEndOfStream: false) > 0)
        {
            double cpuStart = CpuMilliseconds();
            long start = Stopwatch.GetTimestamp();
            reply.Dispose();
            tick.Clear();
            tick.Move(ids, positions);
            QueryTicket ticket = tick.Ask(Query.In(Around(range)).IncludeAnchor().ForEach(askers));
            reply = world.Run(tick);
            Answers answers = reply[ticket];
            ReadOnlySpan<int> counts = answers.Counts;
            ReadOnlySpan<ulong> found = answers.AllRows.Ids;
            Sum(found);
            double[] times = { Stopwatch.GetElapsedTime(start).TotalMilliseconds, CpuMilliseconds() - cpuStart };

            output.Write(Bytes(times));
            output.Write(MemoryMarshal.AsBytes(counts));
            output.Write(MemoryMarshal.AsBytes(found));
        }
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
