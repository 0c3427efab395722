using System.Diagnostics;
using System.Text;

namespace Ambit.Tests;

// The runner of the shared scenarios. tests/scenarios/README.md has the protocol.
internal sealed class Scenario(Client client)
{
    private static readonly string[] Failable =
        ["create", "open", "subscribe", "delete", "describe", "run", "time", "wait", "poll", "apply"];

    private readonly Questions _questions = new();
    private readonly Dictionary<string, Session> _sessions = [];
    private readonly Dictionary<string, ContactTracker> _trackers = [];
    private Session _current = null!;
    private (Reply Reply, List<QueryTicket> Tickets) _last;

    private World World => _current.World!;
    private Tick Tick => (Tick)_current.Editor;
    private Subscription Subscription => (Subscription)_current.Editor;

    public static void Run()
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        using var client =
            new Client(Environment.GetEnvironmentVariable("AMBIT_SERVER"), new() { WaitForServer = true });
        var scenario = new Scenario(client);
        while (Console.ReadLine() is string line)
        {
            var command = new Command(line);
            try
            {
                scenario.Do(command);
            }
            catch (AmbitException error)
            {
                if (Failable.Contains(command.Words[0])) Print.Error("error", error);
                else Console.WriteLine("refused");
            }
            Console.WriteLine(".");
        }
    }

    private static WorldOptions Options(Command c) =>
        new() { Grace = c.Has("grace_ms") ? TimeSpan.FromMilliseconds(c.One<double>("grace_ms")) : null };

    private static WorldSettings Settings(Command c) => new()
    {
        Dimensions = c.List<int>("dimensions")?[0] ?? 3,
        History = c.One<int>("history"),
        Axes = c.Has("axes") ? Enum.Parse<Axes>(c.Text("axes").Replace("-", ""), ignoreCase: true) : Axes.Unspecified,
        GroundAxes = c.List<int>("ground_axes") is [int first, int second] ? (first, second) : (0, 1),
    };

    private void Do(Command c)
    {
        ulong[] keys = c.Ids("key");
        switch (c.Words)
        {
            case ["create", string name]: Open(name, client.CreateWorld(c.Text("name"), Settings(c), Options(c))); break;
            case ["open", string name]: Open(name, client.OpenWorld(c.Text("name"), Options(c))); break;
            case ["subscribe", string name]:
                var options = new SubscriptionOptions { Positions = c.Flag("keep_positions"), Fields = c.With() };
                _current = _sessions[name] = new(null, client.Subscribe(c.Text("name"), options));
                break;
            case ["use", string name]: _current = _sessions[name]; break;
            case ["close", string name]: (_sessions[name].World ?? (IDisposable)_sessions[name].Editor).Dispose(); break;
            case ["delete"]: client.DeleteWorld(c.Text("name")); break;
            case ["describe", "worlds"]: client.ListWorlds().ToList().ForEach(Print.World); break;
            case ["describe", "world"]: Print.World(client.GetWorldInfo(c.Text("name"))); break;
            case ["describe", "bodies"]: client.GetBodies(c.Text("name")).ToList().ForEach(Print.Body); break;
            case ["describe", "tracks"]: client.GetTracks(c.Text("name")).ToList().ForEach(Print.Track); break;
            case ["describe", "level"]: Print.Level(client.GetLevel(c.Text("name"))); break;

            case ["region", ..]: _questions.Define(c); break;
            case ["ask", _]: _current.Tickets.Add(Tick.Ask(_questions.ToQuery(c))); break;
            case ["run" or "send"]: Submit(wait: c.Words[0] == "run"); break;
            case ["time"]: Time(); break;
            case ["wait" or "poll"]: Receive(polling: c.Words[0] == "poll"); break;
            case ["tracker", string name]: _trackers[name] = new ContactTracker(World, _questions.ToPairs(c)); break;
            case ["ask_tracker", string name]: _current.Tickets.Add(Tick.Ask(_trackers[name])); break;
            case ["apply", string name]:
                _trackers[name].Apply(_last.Reply, _last.Tickets[c.One<int>("query")]);
                Print.Tracker(_trackers[name]);
                break;

            case ["watch"] when keys is [ulong key]: Keep(_current.Editor.AddWatch(key, _questions.ToWatch(c))); break;
            case ["watch"]: Keep(_current.Editor.AddWatches(keys, _questions.ToWatch(c))); break;
            case ["change"]: _current.Editor.ChangeWatches(Watches(keys), _questions.ToWatch(c)); break;
            case ["follow"]: Keep(Subscription.Follow(keys)); break;
            case ["drop"]: _current.Editor.DropWatches(Watches(keys)); break;
            case ["free"]: Array.ForEach(Watches(keys), watch => watch.Dispose()); break;
            case ["members"]: Print.Members(Watches(keys)[0]); break;
            case ["position"]:
                Subscription.TryGetPosition(c.One<ulong>("id"), out Point position);
                Console.WriteLine($"position{Print.Key<double>("position", position.ToArray())}");
                break;
            case ["fields"]:
                using (MemberFields fields = Subscription.GetFields(c.One<ulong>("id")))
                    Print.Rows("fields", fields.Rows);
                break;
            case ["holding"] when _current.World == null:
                Print.Holding(Subscription.WatchesHolding(c.One<ulong>("id")));
                break;
            case ["holding"]: Print.Holding(World.WatchesHolding(c.One<ulong>("id"))); break;
            default: Writes.Apply(c, Tick); break;
        }
    }

    private void Open(string name, World world) => _current = _sessions[name] = new(world, world.NewTick());

    private void Keep(params Watch[] watches) => Array.ForEach(watches, watch => _current.Watches[watch.Key] = watch);

    private Watch[] Watches(ulong[] keys) => Array.ConvertAll(keys, key => _current.Watches[key]);

    private void Submit(bool wait)
    {
        List<QueryTicket> tickets = [.. _current.Tickets];
        _current.Tickets.Clear();
        try
        {
            if (wait)
            {
                Show(World.Run(Tick), tickets);
                return;
            }
            World.Send(Tick);
            _current.Sent.Enqueue(tickets);
        }
        finally
        {
            Tick.Clear();
        }
    }

    private void Time()
    {
        try
        {
            var clock = Stopwatch.StartNew();
            using Reply reply = World.Run(Tick);
            double seconds = clock.Elapsed.TotalSeconds;
            long rows = reply.Events.Ids.Length + reply.Due.Ids.Length;
            foreach (QueryTicket ticket in _current.Tickets)
            {
                foreach (var count in reply[ticket].Counts) rows += count;
            }
            Console.WriteLine(FormattableString.Invariant($"timed seconds={seconds} rows={rows}"));
        }
        finally
        {
            _current.Tickets.Clear();
            Tick.Clear();
        }
    }

    // The asynchronous calls are the ones that poll.
    private void Receive(bool polling)
    {
        if (_current.World == null)
        {
            using Update update = polling ? Subscription.ReceiveAsync().GetAwaiter().GetResult()
                : Subscription.Receive(Fixture.Patience);
            Print.Update(update, Subscription.Dimensions);
            return;
        }
        _current.Sent.TryDequeue(out List<QueryTicket>? tickets);
        Show(polling ? World.ReceiveAsync().GetAwaiter().GetResult() : World.Receive(), tickets!);
    }

    private void Show(Reply reply, List<QueryTicket> tickets)
    {
        _last.Reply?.Dispose();
        _last = (reply, tickets);
        Print.Reply(reply, tickets);
    }

    // A world and its tick, or a subscription.
    private sealed record Session(World? World, WatchEditor Editor)
    {
        public List<QueryTicket> Tickets { get; } = [];
        public Queue<List<QueryTicket>> Sent { get; } = [];
        public Dictionary<ulong, Watch> Watches { get; } = [];
    }
}
