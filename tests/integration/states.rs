//! Every state of a template, and every step between two of them, with no database or network.

use std::{cell::RefCell, collections::HashMap};

use seedrack::{
    catalogue::{
        Catalogue, Cause, Claim, Derivation, Derived, Event, Evidence, GatewayName, Hidden,
        Holdings, NotInstallable, Record, Revision, Scope, Status, StoredEntry, Takedown,
        TakedownTarget, Transition,
    },
    seed::{BlobSet, DocId, Draft, SigningKey, Timestamp},
};

use crate::{lint::document, support::CRM};

const NOW: Timestamp = Timestamp(1_800_000_000_000);

/// One release: sound, with a lint error, or no template.
#[derive(Clone, Copy, Debug)]
enum Text {
    Sound,
    Faulty,
    Plain,
    /// A faulty one that begins a new document at the same address.
    Restarted,
}

/// What has befallen the template at `/crm`.
#[derive(Clone, Copy, Debug)]
enum Fate {
    Nothing,
    SaidDeleted,
    SaidPrivate,
    ProvenDeleted,
    /// To the same document at `/new`, by this many redirects.
    Moved(usize),
    ProvenMovedButSaidDeleted,
    DisputedMove,
    RedirectedToAnother,
    RedirectedInACircle,
    TemplateBlocked,
    SpaceBlocked,
    SignerBlocked,
    ReleaseBlocked(usize),
}

use Fate::*;
use Text::*;

fn key() -> SigningKey {
    SigningKey::from_secret(&[1; 32])
}

fn id(path: &str) -> DocId {
    DocId { space: key().principal(), path: path.parse().unwrap() }
}

/// Signing is random, so each history is signed once, and a longer one goes on from it.
fn history(texts: &[Text], time: i64) -> BlobSet {
    thread_local!(static SIGNED: RefCell<HashMap<String, BlobSet>> = RefCell::default());
    let Some((last, earlier)) = texts.split_last() else { return BlobSet::default() };
    let mut blobs = history(earlier, time);
    let sound = format!("{CRM}\nTake {}.\n", earlier.len());
    let text = match last {
        Sound => sound,
        Faulty | Restarted => sound.replace("https", "http"),
        Plain => "---\nname: Notes\n---\n".to_owned(),
    };
    let (mut draft, date) = match last {
        Restarted => (Draft::new(id("/crm")), time + 1_000),
        _ => (Draft::resume(id("/crm"), &blobs, NOW), time),
    };
    blobs.extend(draft.revise(&key(), &document(&text), Timestamp(date)).unwrap().unwrap().blobs);
    SIGNED.with_borrow_mut(|all| all.entry(format!("{texts:?} {time}")).or_insert(blobs).clone())
}

fn derived(texts: &[Text], time: i64) -> Derived {
    let held = Holdings { blobs: history(texts, time), was_template: true, ..Holdings::default() };
    Derivation::of(&id("/crm"), &held, &[], NOW).derived
}

fn step(record: Record, texts: &[Text], fate: Fate) -> Transition {
    let said = |claims: &[Claim]| {
        let by = |(number, claim): (usize, &Claim)| {
            (GatewayName(number.to_string().into()), claim.clone())
        };
        Evidence { claims: claims.iter().enumerate().map(by).collect(), ..Evidence::default() }
    };
    let to = |path: &str| Claim::Redirect(Some(id(path)));
    let mut own = derived(texts, 1);
    let stored = |derived| Evidence { derived: Some(derived), ..Evidence::default() };
    let mut all = HashMap::from([
        (id("/new"), stored(own.clone())),
        (id("/other"), stored(derived(texts, 2))),
    ]);
    all.extend([(id("/via"), said(&[to("/new")])), (id("/back"), said(&[to("/crm")]))]);
    own.gone = match fate {
        ProvenDeleted => Some(Claim::Deleted),
        ProvenMovedButSaidDeleted => Some(to("/new")),
        _ => None,
    };
    let claims = match fate {
        SaidDeleted | ProvenMovedButSaidDeleted => vec![Claim::Deleted],
        SaidPrivate => vec![Claim::Deleted, Claim::Private],
        Moved(hops) => vec![to(if hops == 1 { "/new" } else { "/via" })],
        DisputedMove => vec![to("/new"), to("/other")],
        RedirectedToAnother => vec![to("/other")],
        RedirectedInACircle => vec![to("/back")],
        _ => Vec::new(),
    };
    let target = match fate {
        TemplateBlocked => Some(TakedownTarget::Template(id("/crm"))),
        SpaceBlocked => Some(TakedownTarget::Space(key().principal())),
        SignerBlocked => Some(TakedownTarget::Signer(key().principal())),
        ReleaseBlocked(place) => {
            Some(TakedownTarget::Version(id("/crm"), own.releases[place].version.clone()))
        }
        _ => None,
    };
    let takedowns = target.map(|target| Takedown { target, reason: "Spam".into(), time: NOW });
    all.insert(id("/crm"), Evidence { derived: Some(own), record, ..said(&claims) });
    Transition::of(&id("/crm"), &all, &takedowns.into_iter().collect(), NOW).unwrap()
}

fn listed() -> Record {
    step(Record::default(), &[Sound], Nothing).record
}

#[test]
fn each_history_and_fate_gives_one_state() {
    use Status::{Blocked, Invalid, Listed, Withdrawn};
    let cases: [(&[Text], _, _, _, _); _] = [
        (&[Sound], Nothing, Listed, Some(0), None),
        (&[Sound, Sound], Nothing, Listed, Some(1), None),
        (&[Sound, Faulty], Nothing, Listed, Some(0), None),
        (&[Faulty], Nothing, Invalid, None, None),
        (&[Sound, Plain], Nothing, Withdrawn, None, Some(Cause::NoLongerATemplate)),
        (&[Sound], SaidDeleted, Withdrawn, None, Some(Cause::Deleted)),
        (&[Sound, Plain], ProvenDeleted, Withdrawn, None, Some(Cause::Deleted)),
        (&[Sound], SaidPrivate, Withdrawn, None, Some(Cause::Private)),
        (&[Sound], Moved(1), Status::Moved, None, Some(Cause::Redirected)),
        (&[Sound], Moved(2), Status::Moved, None, Some(Cause::Redirected)),
        (&[Sound], ProvenMovedButSaidDeleted, Status::Moved, None, Some(Cause::Redirected)),
        (&[Sound], DisputedMove, Withdrawn, None, Some(Cause::Redirected)),
        (&[Sound], RedirectedToAnother, Withdrawn, None, Some(Cause::Redirected)),
        (&[Sound], RedirectedInACircle, Withdrawn, None, Some(Cause::Redirected)),
        (&[Sound], TemplateBlocked, Blocked, None, None),
        (&[Sound], SpaceBlocked, Blocked, None, None),
        (&[Sound], SignerBlocked, Blocked, None, None),
        (&[Sound, Sound], ReleaseBlocked(1), Listed, Some(0), None),
        (&[Sound, Faulty], ReleaseBlocked(0), Blocked, None, None),
        (&[Faulty], ReleaseBlocked(0), Invalid, None, None),
    ];
    for (texts, fate, status, offered, cause) in cases {
        let next = step(listed(), texts, fate);
        let state = next.record.state.unwrap();
        let is_concealed = status == Blocked || cause == Some(Cause::Private);
        assert!(!is_concealed || next.shown.is_none(), "{fate:?}");
        assert_eq!(state.moved_to, (status == Status::Moved).then(|| id("/new")), "{fate:?}");
        let found = (state.status, state.offered, state.withdrawal.map(|it| it.cause));
        assert_eq!(found, (status, offered, cause), "{texts:?} {fate:?}");
    }
}

#[test]
fn a_step_between_any_two_statuses_is_logged_once() {
    let statuses = [
        (Sound, Nothing, Event::Listed),
        (Faulty, Nothing, Event::Invalid),
        (Sound, SaidDeleted, Event::Withdrawn),
        (Sound, Moved(1), Event::Moved),
        (Sound, TemplateBlocked, Event::Blocked),
    ];
    for (text, fate, from) in statuses {
        let before = step(listed(), &[text], fate).record;
        for (text, fate, to) in statuses {
            let next = step(before.clone(), &[text], fate);
            let events = Vec::from_iter(next.events.iter().map(|(event, _)| *event));
            assert_eq!(events, Vec::from_iter((from != to).then_some(to)), "{from} to {to}");
            assert_eq!(next.record.first_seen, Some(NOW));
        }
    }
}

#[test]
fn a_step_within_one_status_logs_what_an_installer_must_hear() {
    use Event::{NotOffered, Updated, VersionBlocked, VersionUnblocked};
    type Moment = (&'static [Text], Fate);
    let cases: [(Moment, Moment, &[Event]); _] = [
        ((&[Sound], Nothing), (&[Sound, Sound], Nothing), &[Updated]),
        ((&[Sound], Nothing), (&[Sound, Faulty], Nothing), &[NotOffered]),
        ((&[Sound], Nothing), (&[Sound, Sound, Faulty], Nothing), &[Updated, NotOffered]),
        ((&[Faulty], Nothing), (&[Faulty, Faulty], Nothing), &[NotOffered]),
        ((&[Sound, Sound], Nothing), (&[Sound, Sound], ReleaseBlocked(0)), &[VersionBlocked]),
        (
            (&[Sound, Sound], Nothing),
            (&[Sound, Sound], ReleaseBlocked(1)),
            &[VersionBlocked, Updated],
        ),
        (
            (&[Sound, Sound], ReleaseBlocked(1)),
            (&[Sound, Sound], Nothing),
            &[VersionUnblocked, Updated],
        ),
        ((&[Sound], SaidDeleted), (&[Sound], ProvenDeleted), &[]),
        ((&[Sound], Moved(1)), (&[Sound], Moved(2)), &[]),
        ((&[Sound], TemplateBlocked), (&[Sound, Sound], TemplateBlocked), &[]),
    ];
    for (before, after, expected) in cases {
        let events = step(step(listed(), before.0, before.1).record, after.0, after.1).events;
        assert_eq!(
            Vec::from_iter(events.into_iter().map(|(event, _)| event)),
            expected,
            "{before:?} to {after:?}"
        );
    }
}

#[test]
fn what_was_gone_before_it_was_met_never_enters() {
    for (text, fate) in
        [(Sound, SaidDeleted), (Sound, ProvenDeleted), (Sound, Moved(1)), (Plain, Nothing)]
    {
        let next = step(Record::default(), &[text], fate);
        assert_eq!((next.record.first_seen, next.events), (None, Vec::new()), "{fate:?}");
    }
}

#[test]
fn each_state_gives_one_answer_on_showing_and_installing_a_version() {
    use NotInstallable::{Blocked, Errors, NothingOffered, Withdrawn};
    let (shown, hidden) = (Ok, Err);
    let cases: [(&[Text], _, _); _] = [
        (&[Sound], Nothing, shown(Ok(()))),
        (&[Sound, Faulty], Nothing, shown(Ok(()))),
        (&[Faulty, Sound], Nothing, shown(Err(Errors))),
        (&[Sound, Sound], ReleaseBlocked(1), shown(Ok(()))),
        (&[Sound, Sound], ReleaseBlocked(0), hidden(Hidden::Version("Spam"))),
        (&[Sound], SaidDeleted, shown(Err(Withdrawn))),
        (&[Sound], Moved(1), shown(Err(NotInstallable::Moved))),
        (&[Sound], SaidPrivate, hidden(Hidden::Template(Status::Withdrawn))),
        (&[Sound], SpaceBlocked, hidden(Hidden::Template(Status::Blocked))),
        (&[Sound, Restarted], Nothing, shown(Err(NothingOffered))),
    ];
    for (texts, fate, expected) in cases {
        let derived = derived(texts, 1);
        let first = derived.releases[0].version.clone();
        let mut catalogue = Catalogue::empty("", Scope::default());
        catalogue.apply(vec![StoredEntry {
            curation: None,
            id: id("/crm"),
            revision: Revision(1),
            first_seen: Some(NOW),
            logged_at: None,
            state: step(listed(), texts, fate).record.state.unwrap(),
            derived,
            template: None,
            probe: None,
            site_probe: None,
        }]);
        let entry = catalogue.get(&id("/crm")).unwrap();
        let access = entry.asked(Some(&first)).and_then(|it| entry.access(entry.find(it).unwrap()));
        assert_eq!(access.map(|visible| visible.installable()), expected, "{texts:?} {fate:?}");
    }
    assert_eq!(NotInstallable::from(Hidden::Version("Spam")), Blocked);
}
