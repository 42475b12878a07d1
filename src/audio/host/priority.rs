//! The priority of a callback's thread. cpal raises it on Windows and Core Audio has it, but on Linux nobody does.

/// Raises the calling thread's priority, the first time that it is asked to.
#[derive(Default)]
pub(in crate::audio) struct Priority {
    has_tried: bool,
}

impl Priority {
    pub(in crate::audio) fn raise(&mut self) {
        if !std::mem::replace(&mut self.has_tried, true) {
            raise();
        }
    }
}

/// Asks for real time, and else for the nice level of a sound server. Many systems allow a user neither.
#[cfg(target_os = "linux")]
fn raise() {
    use thread_priority::{
        NormalThreadSchedulePolicy, RealtimeThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy,
        set_thread_priority_and_policy, thread_native_id,
    };

    let ask = |level: u8, policy| {
        let priority = level.try_into().map(ThreadPriority::Crossplatform);
        priority.is_ok_and(|priority| {
            set_thread_priority_and_policy(thread_native_id(), priority, policy).is_ok()
        })
    };
    if !ask(5, ThreadSchedulePolicy::Realtime(RealtimeThreadSchedulePolicy::RoundRobin)) {
        ask(75, ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Other));
    }
}

#[cfg(not(target_os = "linux"))]
fn raise() {}
