using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Ambit.Tests;

// How the SDK meets libambit_c.so.
internal static class NativeTests
{
    internal static string Headers = "";

    public static void TheLibraryHasEveryFunction()
    {
        MethodInfo[] imports = Find("C").GetMethods(BindingFlags.NonPublic | BindingFlags.Static);
        Check.That(imports.Any(import => import.Name == "ambit_world_run"));
        foreach (MethodInfo import in imports) Marshal.Prelink(import);
    }

    public static void SharedMemoryIsUsedUnlessItIsTurnedOff(Fixture f)
    {
        using var wire = new Fixture(f.Address, f.World.Name, access: new() { SharedMemory = false });
        foreach (Fixture each in new[] { f, wire })
        {
            each.Run().Dispose();
            using Subscription gateway = each.Client.Subscribe(each.World.Name);
            gateway.AddWatch(Everything);
            gateway.Receive(Fixture.Patience).Dispose();
            Check.Equal((each.World.SharesMemory, gateway.SharesMemory), (each == f, each == f));
        }
    }

    // The two structs are written by hand, so the C compiler is asked whether their layouts are right.
    public static void StructsMatch()
    {
        var start = new ProcessStartInfo("cc", ["-fsyntax-only", $"-I{Headers}", "-xc", "-"])
        {
            RedirectStandardInput = true,
        };
        using Process compiler = Process.Start(start)!;
        void Assert(string condition) => compiler.StandardInput.WriteLine($"_Static_assert({condition}, \"\");");
        compiler.StandardInput.WriteLine("#include <ambit/ambit.h>");
        foreach (Type type in new[] { Find("Field"), Find("Text") })
        {
            string name = $"ambit_{type.Name.ToLowerInvariant()}";
            Assert($"sizeof({name}) == {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in type.GetFields(BindingFlags.NonPublic | BindingFlags.Instance))
            {
                string member = field.Name == "Bits" ? "as" : field.Name.ToLowerInvariant();
                Type stored = field.FieldType.IsEnum ? field.FieldType.GetEnumUnderlyingType() : field.FieldType;
                Assert($"offsetof({name}, {member}) == {Marshal.OffsetOf(type, field.Name)}");
                Assert($"sizeof((({name}*)0)->{member}) == {Marshal.SizeOf(stored)}");
            }
        }
        compiler.StandardInput.Close();
        compiler.WaitForExit();
        Check.Equal(compiler.ExitCode, 0);
    }

    public static void TheLibraryNeedsOnlyNetStandard() =>
        Check.Same<string>(
            typeof(Client).Assembly.GetReferencedAssemblies().Select(name => $"{name.Name} {name.Version}").ToArray(),
            ["netstandard 2.1.0.0"]);

    private static Type Find(string name) =>
        typeof(Client).Assembly.GetType($"Ambit.Native.{name}", throwOnError: true)!;
}
