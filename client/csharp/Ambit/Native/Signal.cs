using System;
using System.Threading;
using System.Threading.Tasks;

namespace Ambit.Native
{
    // Turns the library's signal into tasks. A thread waits on it for as long as anyone is asking,
    // so that none of the pool's threads is held up and native code never calls back.
    internal sealed class Signal : IDisposable
    {
        private const long IdleMilliseconds = 5000;

        private readonly object _gate = new object();
        private TaskCompletionSource<bool>? _next;
        private bool _running;

        internal unsafe Signal()
        {
            IntPtr signal;
            C.ambit_signal_new(&signal).Check();
            Handle = new Handle(signal, C.ambit_signal_free, nameof(Signal));
        }

        internal Handle Handle { get; }

        // Completes when there may be something new to poll. Get it before polling.
        internal Task Next()
        {
            lock (_gate)
            {
                if (!_running)
                {
                    Lease lease = Handle.Lease();
                    new Thread(() => Listen(lease)) { IsBackground = true, Name = "ambit" }.Start();
                    _running = true;
                }
                _next ??= new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
                return _next.Task;
            }
        }

        internal CancellationTokenRegistration WakeOn(CancellationToken token) =>
            token.Register(signal => ((Signal)signal).Wake(), this);

        public void Dispose()
        {
            lock (_gate)
            {
                if (Handle.IsDisposed) return;
                using (Lease signal = Handle.Lease()) C.ambit_signal_raise(signal).Check();
                Handle.Dispose();
            }
        }

        // Returns whether anyone was waiting.
        private bool Wake()
        {
            lock (_gate)
            {
                TaskCompletionSource<bool>? next = _next;
                _next = null;
                next?.SetResult(true);
                return next != null;
            }
        }

        private void Listen(Lease signal)
        {
            using (signal)
            {
                while (true)
                {
                    bool raised = C.ambit_signal_wait(signal, IdleMilliseconds) == StatusCode.Ok;
                    lock (_gate)
                    {
                        bool wanted = Wake() || raised;
                        if (wanted && !Handle.IsDisposed) continue;
                        _running = false;
                        return;
                    }
                }
            }
        }
    }
}
