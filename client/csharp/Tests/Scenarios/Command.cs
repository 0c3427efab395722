using System.Globalization;

namespace Ambit.Tests;

// One line of a scenario: a verb, words, and keys with values.
internal sealed class Command
{
    private readonly Dictionary<string, string> _values = [];
    private readonly HashSet<string> _each = [];

    public Command(string line)
    {
        foreach (string[] token in line.Split('\t').Select(token => token.Split('=', 2)))
        {
            if (token.Length == 1) Words.Add(token[0]);
            else _values[token[0].TrimEnd('*')] = token[1];
            if (token[0].EndsWith('*')) _each.Add(token[0].TrimEnd('*'));
        }
    }

    public List<string> Words { get; } = [];

    public bool Has(string key) => _values.ContainsKey(key);
    public bool IsEach(string key) => _each.Contains(key);
    public bool Flag(string key) => Has(key) && _values[key] != "0";
    public string Text(string key) => Name(_values[key]);
    public string[] Texts(string key) => List(key, Name)!;

    // Null if the key is absent, which converts to a span that was not given.
    public T[] List<T>(string key) where T : IParsable<T> =>
        List(key, text => T.Parse(text, CultureInfo.InvariantCulture))!;
    public T One<T>(string key) where T : IParsable<T> => Has(key) ? List<T>(key).Single() : default!;
    public double[] Reals(string key) => List<double>(key);
    public ulong[] Ids(string key) => List<ulong>(key);

    public Orientation[] Orientations() => Flag("headings")
        ? Reals("orientation").Select(Orientation.FromHeading).ToArray()
        : Reals("orientation")?.Chunk(4).Select(q => Orientation.FromWxyz(q[0], q[1], q[2], q[3])).ToArray()!;

    public RealParameter Real(string key) => IsEach(key) ? Each.Of(Reals(key)) : One<double>(key);
    public IntegerParameter Integer(string key) => IsEach(key) ? Each.Of(Ids(key)) : One<ulong>(key);
    public IdParameter Id(string key) => IsEach(key) ? Ids(key) : One<ulong>(key);
    public PointParameter Point(string key) => IsEach(key) ? Each.Of(Reals(key)) : Reals(key);

    public Columns With() =>
        Has("with") ? Enum.Parse<Columns>(Text("with").Replace("_", ""), ignoreCase: true) : Columns.None;

    public OrientationParameter Turn() =>
        !Has("orientation") ? default(OrientationParameter) : IsEach("orientation") ? Each.Of(Orientations())
            : Orientations()[0];

    public TrackPlace Place() => Has("along")
        ? TrackPlace.AtAlong(One<double>("along"), One<double>("offset"))
        : TrackPlace.AtDistance(One<int>("track_distance"), One<double>("cross"));

    public TrackPlaces Places() => Has("along")
        ? TrackPlaces.AtAlongs(Reals("along"), Reals("offset"))
        : TrackPlaces.AtDistances(List<int>("track_distance"), Reals("cross"));

    // Applies the options whose keys are present.
    public T Apply<T>(T value, params (string Key, Func<T, T> Option)[] options) =>
        options.Where(option => Has(option.Key)).Aggregate(value, (sofar, option) => option.Option(sofar));

    private static string Name(string text) => text == "-" ? "" : text;

    private T[]? List<T>(string key, Func<string, T> parse) =>
        Has(key) ? _values[key].Split(',', StringSplitOptions.RemoveEmptyEntries).Select(parse).ToArray() : null;
}
