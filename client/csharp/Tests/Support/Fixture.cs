namespace Ambit.Tests;

// An empty world of 3 dimensions, and a tick for it.
internal sealed class Fixture : IDisposable
{
    // Only a fault takes this long.
    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(60);

    public Fixture(string address, string name, WorldOptions? options = null, ClientOptions? access = null)
    {
        access ??= new();
        access.Timeout = Patience;
        Address = address;
        Client = new Client(address, access);
        World = Client.CreateWorld(name, options: options);
        Tick = World.NewTick();
    }

    public string Address { get; }
    public Client Client { get; }
    public World World { get; }
    public Tick Tick { get; }

    // Adds an entity on the x axis.
    public void Put(ulong id, double x) => Tick.Upsert(new Entity(id, (x, 0, 0)));

    // Runs the tick, and clears it.
    public Reply Run()
    {
        try
        {
            return World.Run(Tick);
        }
        finally
        {
            Tick.Clear();
        }
    }

    public void Send()
    {
        World.Send(Tick);
        Tick.Clear();
    }

    public ulong[] Select(Region region)
    {
        QueryTicket ticket = Tick.Ask(Query.In(region).OrderById());
        using Reply reply = Run();
        return reply[ticket][0].Ids.ToArray();
    }

    public void Dispose()
    {
        Tick.Dispose();
        World.Dispose();
        Client.Dispose();
    }
}

// What a watch's handlers have heard.
internal sealed class Heard
{
    private readonly List<string> _events = [];

    public Heard(Watch watch)
    {
        watch.Entered += (_, e) => Add(Members.Add(e.Id), $"+{e.Id}");
        watch.Left += (_, e) => Add(Members.Remove(e.Id), $"-{e.Id}");
        watch.BandChanged += (_, e) => Add(Members.Contains(e.Id), $"{e.Id}@{e.Band}");
        watch.Replaced += (_, e) => Add(Members.Contains(e.Id), $"={e.Id}");
        watch.Ended += _ => Add(Members.Count == 0, "end");
    }

    public SortedSet<ulong> Members { get; } = [];

    // Since this was last called.
    public string Take()
    {
        string events = string.Join(' ', _events);
        _events.Clear();
        return events;
    }

    private void Add(bool follows, string what)
    {
        Check.That(follows, $"{what} can follow {string.Join(' ', _events)}");
        _events.Add(what);
    }
}
