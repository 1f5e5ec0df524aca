// Spans for the mlpd tools. Add this file to a project, and mark its requests or frames:
//
//     using (Mlpd.Span.Begin("GET /orders")) { ... await ... }
//     Mlpd.Span.Mark("level loaded");
//
// Unless the program is being recorded, the calls do nothing. See mlpd-span(3).
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Mlpd
{
    /// <summary>A named stretch of work, which follows await, Task.Run and the thread pool.</summary>
    internal struct Span : IDisposable
    {
        private enum Request { Begin, End, Work, Mark, Current }

        // The detail of Begin is how long ago the span began, and that of End is the outer span.
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate long Agent(Request request, long span, long detail,
                                    [MarshalAs(UnmanagedType.LPWStr)] string name, int length);

        // The recording agent finds this field by its name, and stores a function's address in it.
        // So the type must have no static constructor, which would overwrite that.
        private static IntPtr entry;
        private static volatile Agent agent;

        // The id of the innermost span of each flow of execution, or null.
        private static AsyncLocal<object> flow;

        private readonly long id, outerId;
        private readonly object outer;

        private Span(long id, long outerId, object outer)
        {
            this.id = id;
            this.outerId = outerId;
            this.outer = outer;
        }

        /// <summary>Begins a span, which lasts until the result is disposed of.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Span Begin(string name)
        {
            return entry == IntPtr.Zero ? default(Span) : Open(name);
        }

        /// <summary>Gives this instant a name.</summary>
        public static void Mark(string name)
        {
            if (entry != IntPtr.Zero && Connect())
                agent(Request.Mark, 0, 0, name, LengthOf(name));
        }

        /// <summary>Ends the span. Any thread may do so.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Dispose()
        {
            if (id != 0)
                Close();
        }

        private static long IdOf(object span)
        {
            return span == null ? 0 : (long)span;
        }

        private static int LengthOf(string name)
        {
            return name == null ? 0 : name.Length;
        }

        private static long NanosecondsSince(long timestamp)
        {
            return (long)((Stopwatch.GetTimestamp() - timestamp) * 1e9 / Stopwatch.Frequency);
        }

        private static Span Open(string name)
        {
            // Connecting takes some milliseconds, by which the first span is really longer.
            long start = agent == null ? Stopwatch.GetTimestamp() : 0;
            if (!Connect())
                return default(Span);

            // A span of the calling domain is not in this domain's flow.
            object outer = flow.Value;
            long outerId = outer == null ? agent(Request.Current, 0, 0, null, 0) : (long)outer;
            long id = agent(Request.Begin, 0, start == 0 ? 0 : NanosecondsSince(start),
                            name, LengthOf(name));
            if (id == 0)
                return default(Span);

            flow.Value = id;
            return new Span(id, outerId, outer);
        }

        private void Close()
        {
            agent(Request.End, id, outerId, null, 0);
            if (IdOf(flow.Value) == id)
                flow.Value = outer;
        }

        private static void OnFlowChanged(AsyncLocalValueChangedArgs<object> change)
        {
            if (change.ThreadContextChanged && Connect())
                agent(Request.Work, IdOf(change.CurrentValue), 0, null, 0);
        }

        private static bool Connect()
        {
            return agent != null || ConnectOnce();
        }

        // Each assembly may have its own copy of this file, and their spans nest in one flow.
        private static bool ConnectOnce()
        {
            const string key = "Mlpd.Span.flow";

            try
            {
                lock (string.Intern(key))
                {
                    flow = (AsyncLocal<object>)AppDomain.CurrentDomain.GetData(key) ??
                           new AsyncLocal<object>(OnFlowChanged);
                    AppDomain.CurrentDomain.SetData(key, flow);
                    agent = (Agent)Marshal.GetDelegateForFunctionPointer(entry, typeof(Agent));
                }
                return true;
            }
            catch (Exception e) when (!(e is ThreadAbortException))
            {
                // A runtime that cannot compile code cannot make the call either.
                entry = IntPtr.Zero;
                return false;
            }
        }
    }
}
