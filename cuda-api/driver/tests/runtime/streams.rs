//! The order of work, within streams and between them.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use vkcuda::ErrorKind;
use vkcuda::internal::*;

use crate::support::*;

fn pinned_word(rig: &Rig) -> u64 {
    let pointer = rig.allocate(4, MemoryKind::Pinned);
    poke(pointer, 0);
    pointer
}

#[test]
fn work_starts_without_a_wait() {
    let rig = Rig::new();
    let word = pinned_word(&rig);
    (1..=500).for_each(|value| set_word(&rig.stream, word, value));
    let start = Instant::now();
    while peek(word) != 500 {
        assert!(start.elapsed() < Duration::from_secs(60), "the last write never ran");
        std::thread::yield_now();
    }
}

#[test]
fn a_host_function_holds_its_own_stream_and_those_ordered_after_it() {
    let rig = Rig::new();
    let [held, sibling, independent] = [false, false, true].map(|non_blocking| rig.new_stream(non_blocking));
    let word = pinned_word(&rig);
    let gate = hold(&held);
    set_word(&held, word, 1);
    set_word(&sibling, word, 2);
    sibling.synchronize().unwrap();
    assert_eq!(peek(word), 2);
    assert!(!held.is_idle().unwrap() && !rig.stream.is_idle().unwrap());

    // The legacy stream follows the held one, and the sibling now follows the legacy stream.
    set_word(&rig.stream, word, 3);
    set_word(&sibling, word, 4);
    set_word(&independent, word, 5);
    independent.synchronize().unwrap();
    assert_eq!(peek(word), 5);
    assert!(!sibling.is_idle().unwrap());
    drop(gate);
    sibling.synchronize().unwrap();
    assert_eq!(peek(word), 4);
    assert!(held.is_idle().unwrap());
}

#[test]
fn asking_after_the_legacy_stream_orders_nothing() {
    let rig = Rig::new();
    let ([held, sibling], word) =
        ([false; 2].map(|non_blocking| rig.new_stream(non_blocking)), pinned_word(&rig));
    set_word(&rig.stream, word, 1);
    let _gate = hold(&held);
    assert!(!rig.stream.is_idle().unwrap());
    set_word(&sibling, word, 2);
    sibling.synchronize().unwrap();
    assert_eq!(peek(word), 2);
}

#[test]
fn a_host_function_may_hold_the_last_handle_to_its_context() {
    let context = Context::new(Device::get(0).unwrap()).unwrap();
    let (stream, memory) = (context.legacy_stream(), context.allocate(4, MemoryKind::Device, 0).unwrap());
    let gate = hold(&stream);
    enqueue(&stream, Operation::HostFunction(Arc::new(move |_| context.check().unwrap()))).unwrap();
    drop((stream, gate));
    let start = Instant::now();
    while Allocation::find(memory.pointer()).is_some() {
        assert!(start.elapsed() < Duration::from_secs(60), "the context never closed");
        std::thread::yield_now();
    }
}

#[test]
fn host_functions_see_earlier_work_and_precede_later_work() {
    let rig = Rig::new();
    let (word, seen) = (pinned_word(&rig), Arc::new(Mutex::new(Vec::new())));
    for value in 0..50 {
        set_word(&rig.stream, word, value);
        let seen = seen.clone();
        enqueue(
            &rig.stream,
            Operation::HostFunction(Arc::new(move |_| seen.lock().unwrap().push(peek(word)))),
        )
        .unwrap();
    }
    rig.context.synchronize().unwrap();
    assert_eq!(*seen.lock().unwrap(), Vec::from_iter(0..50));
}

#[test]
fn a_host_function_that_waits_for_its_own_stream_is_refused() {
    let rig = Rig::new();
    let (stream, outcome) = (rig.stream.clone(), Arc::new(Mutex::new(None)));
    let report = outcome.clone();
    let function = move |_| *report.lock().unwrap() = stream.synchronize().err().map(|error| error.kind());
    enqueue(&rig.stream, Operation::HostFunction(Arc::new(function))).unwrap();
    rig.stream.synchronize().unwrap();
    assert_eq!(*outcome.lock().unwrap(), Some(ErrorKind::NotPermitted));
}

#[test]
fn a_wait_is_for_the_recording_at_the_time_of_the_call() {
    let rig = Rig::new();
    let [producer, consumer, other] = [true; 3].map(|non_blocking| rig.new_stream(non_blocking));
    let (word, event) = (rig.upload(&[0u32]), Event::new(false, Patience::Block));
    assert!(event.is_done().unwrap());
    let gate = hold(&producer);
    set_word(&producer, word, 1);
    producer.record(&event).unwrap();
    consumer.wait(&event).unwrap();
    assert!(!event.is_done().unwrap());
    other.record(&event).unwrap();
    event.synchronize().unwrap();
    assert!(!consumer.is_idle().unwrap());
    drop(gate);
    assert_eq!(read::<u32>(&consumer, word, 1), [1]);
}

#[test]
fn a_whole_context_can_wait_for_the_whole_of_another() {
    let (first, second) = (Rig::new(), Rig::new());
    let (held, older, event) =
        (first.new_stream(true), second.new_stream(true), Event::new(true, Patience::Spin));
    let (word, gate) = (pinned_word(&first), hold(&held));
    set_word(&held, word, 1);
    first.context.record(&event).unwrap();
    second.context.wait(&event).unwrap();
    let newer = second.new_stream(true);
    assert!([&older, &newer, &second.stream].iter().all(|stream| !stream.is_idle().unwrap()));
    drop(gate);
    newer.synchronize().unwrap();
    assert_eq!(peek(word), 1);
}

#[test]
fn events_time_what_lies_between_them() {
    let rig = Rig::new();
    let [start, end] = [(); 2].map(|()| Event::new(true, Patience::Spin));
    assert_eq!(end.milliseconds_since(&start).unwrap_err().kind(), ErrorKind::InvalidHandle);
    rig.stream.record(&start).unwrap();
    let gate = hold(&rig.stream);
    rig.stream.record(&end).unwrap();
    start.synchronize().unwrap();
    assert_eq!(end.milliseconds_since(&start).unwrap_err().kind(), ErrorKind::NotReady);
    std::thread::sleep(Duration::from_millis(20));
    drop(gate);
    end.synchronize().unwrap();
    let elapsed = end.milliseconds_since(&start).unwrap();
    assert!(elapsed >= 19.0 && start.milliseconds_since(&end).unwrap() == -elapsed, "{elapsed}");
}

#[test]
fn a_stream_can_wait_for_a_word_that_later_work_writes() {
    let rig = Rig::new();
    let [waiter, writer] = [true; 2].map(|non_blocking| rig.new_stream(non_blocking));
    for pointer in [pinned_word(&rig), rig.upload(&[0u32])] {
        let comparison = Comparison::AtLeast;
        enqueue(&waiter, Operation::WaitValue { pointer, value: Word::U32(2), comparison }).unwrap();
        set_word(&writer, pointer, 1);
        writer.synchronize().unwrap();
        assert!(!waiter.is_idle().unwrap());
        set_word(&writer, pointer, 3);
        assert_eq!(read::<u32>(&waiter, pointer, 1), [3]);
    }
}

#[test]
fn closing_ends_a_wait_that_nothing_will_satisfy() {
    let rig = Rig::new();
    let pointer = pinned_word(&rig);
    enqueue(
        &rig.stream,
        Operation::WaitValue { pointer, value: Word::U32(1), comparison: Comparison::Equal },
    )
    .unwrap();
    rig.context.close();
    assert_eq!(rig.stream.synchronize().unwrap_err().kind(), ErrorKind::ContextDestroyed);
    assert!(Allocation::find(pointer).is_none_or(|reused| reused.context_id() != rig.context.id()));
}

#[test]
fn threads_that_make_and_drop_streams_lose_no_work() {
    let rig = Rig::new();
    let words = rig.upload(&[0u32; 8 * 100]);
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let rig = &rig;
            scope.spawn(move || {
                for index in thread * 100..thread * 100 + 100 {
                    let stream =
                        if index % 5 == 0 { rig.stream.clone() } else { rig.new_stream(index % 3 == 0) };
                    let _gate = (index % 7 == 0).then(|| hold(&stream));
                    set_word(&stream, words + 4 * u64::from(index), 0xdead);
                    set_word(&stream, words + 4 * u64::from(index), index);
                }
            });
        }
    });
    rig.context.synchronize().unwrap();
    assert_eq!(rig.read::<u32>(words, 800), Vec::from_iter(0..800));
}

#[test]
fn events_leave_out_the_time_that_a_stream_waits_for_compilation() {
    let rig = Rig::new();
    let [start, end] = [(); 2].map(|()| Event::new(true, Patience::Block));
    let (began, pause) = (Instant::now(), Duration::from_millis(200));
    rig.stream.record(&start).unwrap();
    rig.stream.uncounted(|| rig.stream.synchronize().map(|()| std::thread::sleep(pause))).unwrap();
    rig.stream.record(&end).unwrap();
    end.synchronize().unwrap();
    let most = (began.elapsed() - pause / 2).as_secs_f64() * 1e3;
    assert!((0.0..most).contains(&end.milliseconds_since(&start).unwrap()));
    assert!((0.0..most).contains(&-start.milliseconds_since(&end).unwrap()));
}
