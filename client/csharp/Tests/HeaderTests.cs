using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Ambit.Tests;

// Holds the SDK's declarations to the C header's text.
internal static class HeaderTests
{
    internal static string Folder = "";

    private const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    // The SDK has their effect in another way.
    private static readonly string[] Unused =
    [
        "ambit_heading",
        "ambit_key_name",
        "ambit_reply_status",
        "ambit_signal_descriptor",
        "ambit_subscription_wait",
        "ambit_version",
    ];

    private static readonly (string Enum, string Prefix)[] Enums =
    [
        ("StatusCode", "ERROR_"),
        ("Axes", "AXES_"),
        ("Columns", "WITH_"),
        ("Change", "CHANGE_"),
        ("Surface", "SURFACE_"),
        ("Native.Key", ""),
        ("Native.FieldType", "TYPE_"),
        ("Native.FieldFlags", ""),
        ("Native.InfoKind", "INFO_"),
        ("Native.WriteKind", "WRITE_"),
        ("Native.RegionKind", "REGION_"),
        ("Native.AskKind", "ASK_"),
        ("Native.Order", "ORDER_"),
        ("Native.Placement", "PLACEMENT_"),
        ("Native.Callback", "CALLBACK_"),
        ("Native.WatchKind", "WATCH_"),
    ];

    public static void FunctionsMatch()
    {
        IEnumerable<string> inC =
            Regex.Matches(Header(), @"^(?!static|typedef)(\w[\w *]*) (ambit_\w+)\(([^)]*)\);", RegexOptions.Multiline)
            .Where(match => !Unused.Contains(match.Groups[2].Value))
            .Select(match => Signature(
                FromC(match.Groups[1].Value), match.Groups[2].Value,
                match.Groups[3].Value.Split(',').Where(text => text != "void").Select(text =>
                    FromC(text[..text.LastIndexOf(' ')]))));
        MethodInfo[] imports = Find("Native.C").GetMethods(Hidden).Where(method =>
            method.IsDefined(typeof(DllImportAttribute))).ToArray();
        SameSets(
            imports.Select(method => Signature(
                Plain(method.ReturnType), method.Name,
                method.GetParameters().Select(parameter => Plain(parameter.ParameterType)))),
            inC);
        foreach (MethodInfo import in imports) Marshal.Prelink(import);
    }

    public static void ConstantsMatch()
    {
        IEnumerable<string> inC = Regex.Matches(Header(), @"\bAMBIT_(\w+) = (\w+)").Select(match =>
            $"{match.Groups[1].Value}={Convert.ToInt32(match.Groups[2].Value, match.Groups[2].Value.Contains('x') ? 16 : 10)}");
        IEnumerable<string> inCSharp =
            from kind in Enums
            from Enum value in Enum.GetValues(Find(kind.Enum))
            let name = Regex.Replace(value.ToString(), "(?<=.)(?=[A-Z])", "_").ToUpperInvariant()
            where name != "NONE"
            select $"{(name == "OK" ? "" : kind.Prefix)}{name}={Convert.ToInt32(value, CultureInfo.InvariantCulture)}";
        SameSets(inCSharp.Append($"ONE_LAP={TrackDistance.OneLap}"), inC);
    }

    public static void StructsMatch()
    {
        foreach (string name in new[] { "Field", "Text" })
        {
            string body = Regex.Match(Header(), $@"struct (ambit_{name}) {{(.*?)}} \1;",
                RegexOptions.Singleline | RegexOptions.IgnoreCase).Groups[2].Value;
            // Every member of the union is a pointer or has 64 bits.
            body = Regex.Replace(body, "union {.*}", "uint64_t", RegexOptions.Singleline);
            Type type = Find($"Native.{name}");
            Check.That(type.IsLayoutSequential);
            Check.Same<string>(
                type.GetFields(BindingFlags.NonPublic | BindingFlags.Instance).Select(field =>
                    Plain(field.FieldType)).ToArray(),
                body.Trim().Split(';', StringSplitOptions.RemoveEmptyEntries).Select(text =>
                    FromC(text[..text.LastIndexOf(' ')])).ToArray());
        }
    }

    public static void TheLibraryNeedsOnlyNetStandard() =>
        Check.Same<string>(
            typeof(Client).Assembly.GetReferencedAssemblies().Select(name => $"{name.Name} {name.Version}").ToArray(),
            ["netstandard 2.1.0.0"]);

    private static string Header() =>
        Regex.Replace(string.Concat(Directory.GetFiles(Folder, "*.h", SearchOption.AllDirectories)
            .Select(File.ReadAllText)), "//.*", "");

    private static Type Find(string name) => typeof(Client).Assembly.GetType($"Ambit.{name}", throwOnError: true)!;

    private static string Signature(string result, string name, IEnumerable<string> parameters) =>
        $"{result} {name}({string.Join(", ", parameters)})";

    private static string Plain(Type type) =>
        type.IsPointer ? Plain(type.GetElementType()!) + "*" : (type.IsEnum ? type.GetEnumUnderlyingType() : type).Name;

    private static string FromC(string type)
    {
        string name = type.Replace("const ", "").Trim().TrimEnd('*');
        string stars = new('*', type.Count(character => character == '*'));
        return name switch
        {
            "void" => "Void" + stars,
            "char" => "Byte" + stars,
            "double" => "Double" + stars,
            "size_t" => "UIntPtr" + stars,
            "uint16_t" => "UInt16" + stars,
            "uint32_t" => "UInt32" + stars,
            "uint64_t" => "UInt64" + stars,
            "int64_t" => "Int64" + stars,
            "int32_t" or "ambit_code" or "ambit_key" => "Int32" + stars,
            "ambit_field" => "Field" + stars,
            _ => stars.Length == 0 ? name : "IntPtr" + stars[1..],
        };
    }

    private static void SameSets(IEnumerable<string> inCSharp, IEnumerable<string> inC)
    {
        Check.Equal(string.Join("; ", inC.Except(inCSharp)), "", "what only C has");
        Check.Equal(string.Join("; ", inCSharp.Except(inC)), "", "what only C# has");
    }
}
