using System;
using System.Collections.Generic;
using System.Linq;
using Ambit.Native;

namespace Ambit
{
    /// <summary>
    /// A connection to a server, made on first use. Threads may share it. What is opened through it outlives it.
    /// </summary>
    /// <remarks>A call that fails throws <see cref="AmbitException"/>.</remarks>
    public sealed unsafe partial class Client : IDisposable
    {
        private readonly Handle _handle;

        /// <summary>Does not connect yet.</summary>
        /// <param name="address">"host:port" or "unix:PATH", or null for 127.0.0.1:7420.</param>
        /// <param name="options">Null for the defaults.</param>
        public Client(string? address = null, ClientOptions? options = null)
        {
            using var call = Call.Begin();
            options?.AddTo(call);
            IntPtr client;
            fixed (byte* text = address == null ? null : Text.Terminated(address, nameof(address)))
            fixed (Field* fields = call)
            {
                C.ambit_client_new(text, fields, call.Count, &client).Check();
            }
            _handle = new Handle(client, C.ambit_client_free, nameof(Client));
        }

        private delegate StatusCode Opener(IntPtr client, byte* name, Field* fields, UIntPtr count, IntPtr* opened);

        /// <summary>Creates a world, or opens it if it exists with the same settings.</summary>
        public World CreateWorld(string name, WorldSettings? settings = null, WorldOptions? options = null)
        {
            using var call = Call.Begin();
            settings?.AddTo(call);
            options?.AddTo(call);
            return new World(Open(C.ambit_client_create_world, name, call));
        }

        /// <summary>Opens a world that exists, to write to and ask of.</summary>
        public World OpenWorld(string name, WorldOptions? options = null)
        {
            using var call = Call.Begin();
            options?.AddTo(call);
            return new World(Open(C.ambit_client_open_world, name, call));
        }

        /// <summary>Opens a world that exists, only to watch it.</summary>
        public Subscription Subscribe(string name, SubscriptionOptions? options = null)
        {
            using var call = Call.Begin();
            options?.AddTo(call);
            return new Subscription(Open(C.ambit_client_subscribe, name, call));
        }

        /// <summary>Deletes a world and all that it holds.</summary>
        public void DeleteWorld(string name)
        {
            using Lease client = _handle.Lease();
            fixed (byte* text = Text.Terminated(name, nameof(name))) C.ambit_client_delete_world(client, text).Check();
        }

        /// <summary>Describes the server.</summary>
        public ServerInfo GetServerInfo() => Describe(InfoKind.Server, "", get => new ServerInfo(get))[0];

        /// <summary>Describes every world.</summary>
        public IReadOnlyList<WorldInfo> ListWorlds() => Describe(InfoKind.Worlds, "", get => new WorldInfo(get));

        /// <summary>Describes one world.</summary>
        public WorldInfo GetWorldInfo(string world) => Describe(InfoKind.World, world, get => new WorldInfo(get))[0];

        /// <summary>A world's bodies, by name.</summary>
        public IReadOnlyList<Body> GetBodies(string world) =>
            Describe(InfoKind.Bodies, world, get => new Body(
                get(Key.Name).Text(), get(Key.Center).Span<double>().ToArray(),
                get(Key.Radius).Span<double>().ToArray()));

        /// <summary>A world's tracks, by name, with their whole definitions.</summary>
        public IReadOnlyList<TrackInfo> GetTracks(string world) =>
            Describe(InfoKind.Tracks, world, get => new TrackInfo(get));

        /// <summary>The same without their points and widths.</summary>
        public IReadOnlyList<TrackInfo> ListTracks(string world) =>
            Describe(InfoKind.TrackSummaries, world, get => new TrackInfo(get));

        /// <summary>A world's geometries and obstacles.</summary>
        public Level GetLevel(string world)
        {
            object[] rows = Describe(
                InfoKind.Level, world, get => get(Key.Obstacle).Flag ? (object)new Obstacle(get) : new Geometry(get));
            return new Level(rows.OfType<Geometry>().ToArray(), rows.OfType<Obstacle>().ToArray());
        }

        /// <summary>Frees it. Its worlds and subscriptions carry on.</summary>
        public void Dispose() => _handle.Dispose();

        private IntPtr Open(Opener open, string name, Call call)
        {
            using Lease client = _handle.Lease();
            IntPtr opened;
            fixed (byte* text = Text.Terminated(name, nameof(name)))
            fixed (Field* fields = call)
            {
                open(client, text, fields, call.Count, &opened).Check();
            }
            return opened;
        }

        private T[] Describe<T>(InfoKind kind, string world, Func<Func<Key, Field>, T> read)
        {
            using Lease client = _handle.Lease();
            IntPtr described;
            UIntPtr rows;
            fixed (byte* text = Text.Terminated(world, nameof(world)))
            {
                C.ambit_client_describe(client, kind, text, &described, &rows).Check();
            }
            using var info = new Handle(described, C.ambit_info_free, nameof(Client));
            var results = new T[(int)rows];
            for (int row = 0; row < results.Length; ++row)
            {
                results[row] = read(key => C.ambit_info_get(info.DangerousGetHandle(), (UIntPtr)row, key));
            }
            return results;
        }
    }
}
