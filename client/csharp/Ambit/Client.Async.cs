using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Ambit
{
    // These calls are rare, so each simply blocks a thread of its own.
    public sealed partial class Client
    {
        /// <summary><see cref="CreateWorld"/>, without blocking. Cancelling stops the wait, not the call.</summary>
        public Task<World> CreateWorldAsync(
            string name, WorldSettings? settings = null, WorldOptions? options = null,
            CancellationToken cancellationToken = default) =>
            InBackground(() => CreateWorld(name, settings, options), cancellationToken);

        /// <summary><see cref="OpenWorld"/>, without blocking.</summary>
        public Task<World> OpenWorldAsync(
            string name, WorldOptions? options = null, CancellationToken cancellationToken = default) =>
            InBackground(() => OpenWorld(name, options), cancellationToken);

        /// <summary><see cref="Subscribe"/>, without blocking.</summary>
        public Task<Subscription> SubscribeAsync(
            string name, SubscriptionOptions? options = null, CancellationToken cancellationToken = default) =>
            InBackground(() => Subscribe(name, options), cancellationToken);

        /// <summary><see cref="DeleteWorld"/>, without blocking. Cancelling stops the wait, not the call.</summary>
        public Task DeleteWorldAsync(string name, CancellationToken cancellationToken = default) =>
            InBackground(
                () =>
                {
                    DeleteWorld(name);
                    return true;
                },
                cancellationToken);

        /// <summary><see cref="GetServerInfo"/>, without blocking.</summary>
        public Task<ServerInfo> GetServerInfoAsync(CancellationToken cancellationToken = default) =>
            InBackground(GetServerInfo, cancellationToken);

        /// <summary><see cref="ListWorlds"/>, without blocking.</summary>
        public Task<IReadOnlyList<WorldInfo>> ListWorldsAsync(CancellationToken cancellationToken = default) =>
            InBackground(ListWorlds, cancellationToken);

        /// <summary><see cref="GetWorldInfo"/>, without blocking.</summary>
        public Task<WorldInfo> GetWorldInfoAsync(string world, CancellationToken cancellationToken = default) =>
            InBackground(() => GetWorldInfo(world), cancellationToken);

        /// <summary><see cref="GetBodies"/>, without blocking.</summary>
        public Task<IReadOnlyList<Body>> GetBodiesAsync(string world, CancellationToken cancellationToken = default) =>
            InBackground(() => GetBodies(world), cancellationToken);

        /// <summary><see cref="GetTracks"/>, without blocking.</summary>
        public Task<IReadOnlyList<TrackInfo>> GetTracksAsync(
            string world, CancellationToken cancellationToken = default) =>
            InBackground(() => GetTracks(world), cancellationToken);

        /// <summary><see cref="ListTracks"/>, without blocking.</summary>
        public Task<IReadOnlyList<TrackInfo>> ListTracksAsync(
            string world, CancellationToken cancellationToken = default) =>
            InBackground(() => ListTracks(world), cancellationToken);

        /// <summary><see cref="GetLevel"/>, without blocking.</summary>
        public Task<Level> GetLevelAsync(string world, CancellationToken cancellationToken = default) =>
            InBackground(() => GetLevel(world), cancellationToken);

        private static async Task<T> InBackground<T>(Func<T> call, CancellationToken token)
        {
            token.ThrowIfCancellationRequested();
            var result = new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);
            using CancellationTokenRegistration cancel = token.Register(() => result.TrySetCanceled(token));
            void Run()
            {
                try
                {
                    T value = call();
                    if (!result.TrySetResult(value)) (value as IDisposable)?.Dispose();
                }
                catch (Exception exception)
                {
                    result.TrySetException(exception);
                }
            }
            new Thread(Run) { IsBackground = true, Name = "ambit" }.Start();
            return await result.Task.ConfigureAwait(false);
        }
    }
}
