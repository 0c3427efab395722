using System.Diagnostics;
using System.Net;
using System.Net.Sockets;

namespace Ambit.Tests;

internal static class AccessTests
{
    public static void TlsAndTokensHoldAcrossARestart()
    {
        using var server = new Server(started: false);
        TlsOptions tls = Guard(server);
        File.WriteAllText(server.PathOf("own"), "SECRET-writer\r\n");
        using var f = new Fixture(
            server.Address, "arena", access: new() { Tls = tls, TokenFile = server.PathOf("own") });
        f.Put(1, 0);
        f.Run().Dispose();
        server.Kill();
        server.Start();
        Eventually.Run(() => Check.Same<ulong>(f.Select(Everything), [1]), StatusCode.Unavailable);

        using var reader = new Fixture(server.Address, "arena", access: new() { Tls = tls, Token = "SECRET-reader" });
        reader.Put(2, 0);
        Check.Fails(StatusCode.PermissionDenied, "read-only", () => reader.Run());
        Check.Same<ulong>(reader.Select(Everything), [1]);
    }

    public static void ABadTokenOrCertificateIsNamed()
    {
        using var server = new Server(started: false);
        TlsOptions tls = Guard(server);
        void Fails(StatusCode code, string says, string? token)
        {
            var options = new ClientOptions { Tls = tls, Token = token, Timeout = Fixture.Patience };
            using var client = new Client(server.Address, options);
            Check.Fails(code, says, () => client.GetServerInfo());
            Check.That(!$"{Check.Throws<AmbitException>(() => client.GetServerInfo())} {options}".Contains("SECRET"));
        }

        Fails(StatusCode.Unauthenticated, "none was sent", null);
        Fails(StatusCode.Unauthenticated, "does not accept", "SECRET-wrong");
        Fails(StatusCode.InvalidArgument, "token: ", "SECRET writer");
        tls.CaFile = server.PathOf("other-ca.pem");
        Fails(StatusCode.Unauthenticated, "does not trust", "SECRET-writer");
    }

    public static void ATokenLeavesLoopbackWithoutTlsOnlyIfAllowed()
    {
        using var unanswered = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        unanswered.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        // This reaches only our own port, but is not spelled as loopback.
        string address = $"[::ffff:0.0.0.0]:{((IPEndPoint)unanswered.LocalEndPoint!).Port}";
        using var careful = new Client(address, new ClientOptions { Token = "SECRET-writer" });
        Check.Fails(StatusCode.InvalidArgument, "without TLS", () => careful.GetServerInfo());
        using var allowed = new Client(address, new ClientOptions { Token = "SECRET-writer", AllowInsecure = true });
        Check.Fails(StatusCode.Unavailable, "no answer", () => allowed.GetServerInfo());
    }

    // Starts it with mutual TLS and tokens, and gives what a client needs of TLS.
    private static TlsOptions Guard(Server server)
    {
        using Process script = Process.Start(
            "sh", [Path.Combine(AppContext.BaseDirectory, "certificates.sh"), server.PathOf(".")]);
        script.WaitForExit();
        Check.Equal(script.ExitCode, 0);
        File.WriteAllText(server.PathOf("tokens"), "SECRET-writer read-write\nSECRET-reader read-only\n");
        TlsOptions Tls() => new()
        {
            CaFile = server.PathOf("ca.pem"),
            CertFile = server.PathOf("client.pem"),
            KeyFile = server.PathOf("client.key"),
            ServerName = "ambit.test",
        };
        string[] Flag(string flag, string name) => [flag, server.PathOf(name)];
        server.Flags =
        [
            .. Flag("--tls-cert", "server.pem"),
            .. Flag("--tls-key", "server.key"),
            .. Flag("--tls-client-ca", "ca.pem"),
            .. Flag("--token-file", "tokens"),
        ];
        server.Access = new() { Tls = Tls(), Token = "SECRET-reader" };
        server.Start();
        return Tls();
    }
}
