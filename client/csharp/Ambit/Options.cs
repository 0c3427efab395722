using System;
using Ambit.Native;

namespace Ambit
{
    /// <summary>How a <see cref="Client"/> calls. What is null has the library's default.</summary>
    public sealed class ClientOptions
    {
        /// <summary>The deadline of each call that does not give its own. The default is 10 seconds.</summary>
        public TimeSpan? Timeout { get; set; }
        /// <summary>If no server is listening, keep trying until the deadline rather than fail at once.</summary>
        public bool WaitForServer { get; set; }
        /// <summary>How many ticks one <see cref="World"/> may have outstanding. The default is 64.</summary>
        public int? MaxInFlight { get; set; }
        /// <summary>How long a world that is restored after a restart waits for its other writers: 5 seconds.</summary>
        public TimeSpan? WriterPatience { get; set; }
        /// <summary>Turns TLS on.</summary>
        public TlsOptions? Tls { get; set; }
        /// <summary>For a server that requires a token.</summary>
        public string? Token { get; set; }
        /// <summary>Instead, a file that holds it. The file may be replaced while the game runs.</summary>
        public string? TokenFile { get; set; }
        /// <summary>Lets a token go without TLS to an address beyond loopback, where others could read it.</summary>
        public bool AllowInsecure { get; set; }
        /// <summary>With a server on this machine, use shared memory if it can be had. The default is true.</summary>
        public bool SharedMemory { get; set; } = true;

        internal void AddTo(Call call)
        {
            if (Timeout is TimeSpan timeout) call.Add(Field.Of(Key.TimeoutMs, timeout));
            call.Add(Field.Of(Key.WaitForServer, WaitForServer));
            if (MaxInFlight is int most) call.Add(Field.Of(Key.MaxInFlight, (long)most));
            if (WriterPatience is TimeSpan patience) call.Add(Field.Of(Key.WriterPatienceMs, patience));
            Tls?.AddTo(call);
            call.AddText(Key.Token, Token);
            call.AddText(Key.TokenFile, TokenFile);
            call.Add(Field.Of(Key.AllowInsecure, AllowInsecure));
            call.Add(Field.Of(Key.SharedMemory, SharedMemory));
        }
    }

    /// <summary>A client's TLS. Files are in PEM form, and are read when the <see cref="Client"/> is made.</summary>
    public sealed class TlsOptions
    {
        /// <summary>The authorities that may vouch for the server. The default is the system's.</summary>
        public string? CaFile { get; set; }
        /// <summary>The client's own certificate chain, for mutual TLS.</summary>
        public string? CertFile { get; set; }
        /// <summary>Its private key.</summary>
        public string? KeyFile { get; set; }
        /// <summary>The name that the server's certificate must have. The default is the address's host.</summary>
        public string? ServerName { get; set; }

        internal void AddTo(Call call)
        {
            call.Add(Field.Of(Key.Tls, true));
            call.AddText(Key.TlsCaFile, CaFile);
            call.AddText(Key.TlsCertFile, CertFile);
            call.AddText(Key.TlsKeyFile, KeyFile);
            call.AddText(Key.TlsServerName, ServerName);
        }
    }

    /// <summary>What a world is created with.</summary>
    public sealed class WorldSettings
    {
        /// <summary>1 to 16. The default is 3.</summary>
        public int Dimensions { get; set; } = 3;
        /// <summary>
        /// How many earlier ticks to keep for rewinding, up to 1024. Each costs as much as the world.
        /// </summary>
        public int History { get; set; }
        /// <summary>Fixes the ground, and which way is up, forward and right. Needs 2 or 3 dimensions.</summary>
        public Axes Axes { get; set; }
        /// <summary>Or only the axes that circles, sectors, polygons and tracks lie on.</summary>
        public (int First, int Second) GroundAxes { get; set; } = (0, 1);

        internal void AddTo(Call call)
        {
            call.Add(Field.Of(Key.Dimensions, (long)Dimensions));
            call.Add(Field.Of(Key.History, (long)History));
            call.Add(Field.Of(Key.Axes, (long)Axes));
            call.AddArray<int>(Key.GroundAxes, new[] { GroundAxes.First, GroundAxes.Second });
        }
    }

    /// <summary>How one <see cref="World"/> writes. Each writer may have others.</summary>
    public sealed class WorldOptions
    {
        /// <summary>
        /// Makes it own the entities that it upserts. They are removed once it has been disposed or cut off for this
        /// long, up to a day.
        /// </summary>
        public TimeSpan? Grace { get; set; }
        /// <summary>
        /// Whether to keep a copy of its state, and send that again after a restart. The default is true.
        /// </summary>
        public bool Recover { get; set; } = true;
        /// <summary>
        /// Lets <see cref="Client.CreateWorld"/> succeed with no server, and start as if in an outage.
        /// </summary>
        public bool StartOffline { get; set; }

        internal void AddTo(Call call)
        {
            if (Grace is TimeSpan grace) call.Add(Field.Of(Key.GraceMs, grace));
            if (StartOffline) call.Add(Field.Of(Key.StartOffline, true));
            call.Add(Field.Of(Key.Recover, Recover));
        }
    }

    /// <summary>What a <see cref="Subscription"/> does.</summary>
    public sealed class SubscriptionOptions
    {
        /// <summary>Whether to keep the position of every member, and say which have moved.</summary>
        public bool Positions { get; set; }
        /// <summary>
        /// The fields to keep for every member, and to report when they change: any but distances and contacts.
        /// </summary>
        public Columns Fields { get; set; }
        /// <summary>Whether to carry on after a restart. The default is true.</summary>
        public bool Recover { get; set; } = true;

        internal void AddTo(Call call)
        {
            call.Add(Field.Of(Key.KeepPositions, Positions));
            call.Add(Field.Of(Key.With, (long)Fields));
            call.Add(Field.Of(Key.Recover, Recover));
        }
    }
}
