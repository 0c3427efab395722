using System.Diagnostics;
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
            long start = Stopwatch.GetTimestamp();
            reply.Dispose();
            tick.Clear();
            tick.Move(ids, positions);
            QueryTicket ticket = tick.Ask(Query.In(Around(range)).IncludeAnchor().ForEach(askers));
            reply = world.Run(tick);
            Answers answers = reply[ticket];
            ReadOnlySpan<int> counts = answers.Counts;
            ReadOnlySpan<ulong> found = answers.AllRows.Ids;
            double milliseconds = Stopwatch.GetElapsedTime(start).TotalMilliseconds;

            output.Write(BitConverter.GetBytes(milliseconds));
            output.Write(MemoryMarshal.AsBytes(counts));
            output.Write(MemoryMarshal.AsBytes(found));
        }
    }

    private static Span<byte> Bytes<T>(T[] values) where T : struct => MemoryMarshal.AsBytes(values.AsSpan());
}
