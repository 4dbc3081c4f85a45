use std::collections::HashMap;

use super::{Comments, Job, Listing, Plan, Reason, Sweep};
use crate::{
    catalogue::{Cause, Claim, GatewayName, MAX_MOVES, Scope, Withdrawal},
    net::{
        fetch::{FetchError, Fetched, Presence},
        gateway::{ChangeTag, GatewayError, Resource, Row},
    },
    seed::{DocId, SigningKey, Timestamp},
    store::{DocumentSummary, LastVisit},
};

const NOW: Timestamp = Timestamp(1_800_000_000_000);
const TEMPLATE: DocumentSummary = DocumentSummary { is_template: true, withdrawal: None };

fn id(path: &str) -> DocId {
    DocId { space: SigningKey::from_secret(&[1; 32]).principal(), path: path.parse().unwrap() }
}

fn listed(tag: &str, has_comments: bool, may_be_gone: bool) -> Reason {
    Reason::Listed { tag: ChangeTag(tag.into()), version: None, has_comments, may_be_gone }
}

fn tagged(tag: &str) -> LastVisit {
    LastVisit { tag: Some(ChangeTag(tag.into())), ..LastVisit::default() }
}

fn plan(
    reason: Reason,
    last: &LastVisit,
    claim: Option<Claim>,
    stored: Option<&DocumentSummary>,
) -> Option<Plan> {
    let answer = claim.map(|claim| Resource { claim, version: None });
    Job { id: id("/crm"), reason }.plan(last, answer, stored)
}

#[test]
fn a_gateway_is_asked_only_where_the_document_may_be_gone() {
    let (new, gone) =
        (LastVisit::default(), LastVisit { gone: Some(Claim::Deleted), ..LastVisit::default() });
    for (path, reason, last, asks) in [
        ("/crm", listed("a", false, false), &new, false),
        ("/crm", listed("a", false, true), &new, true),
        ("/crm", listed("a", false, false), &gone, true),
        ("/crm", Reason::Unlisted, &new, true),
        ("/crm", Reason::Event { is_comment: false, is_withdrawn: false }, &new, false),
        ("/crm", Reason::Event { is_comment: false, is_withdrawn: true }, &new, true),
        ("/crm", Reason::Context, &new, false),
        ("/crm", Reason::Doubt(None), &new, true),
        ("", Reason::Doubt(None), &new, false),
        ("/crm", Reason::Redirect(1), &new, true),
    ] {
        let job = Job { id: id(path), reason };
        assert_eq!(job.asks(last), asks, "{job:?}");
    }
}

#[test]
fn the_answer_decides_what_is_fetched() {
    use Comments::{Fetch, FetchIfAnyHeld, Skip};
    let (new, failed) = (LastVisit::default(), LastVisit { failures: 1, ..tagged("a") });
    let (all, news) = (
        Some(Presence::Present { is_caught_up: false }),
        Some(Presence::Present { is_caught_up: true }),
    );
    let comment = Reason::Event { is_comment: true, is_withdrawn: false };
    for (reason, last, claim, stored, expected) in [
        (listed("a", true, false), &new, None, None, Some((all, Fetch))),
        (listed("b", false, false), &tagged("a"), None, None, Some((news, FetchIfAnyHeld))),
        (listed("a", false, true), &tagged("a"), Some(Claim::Document), None, None),
        (
            listed("a", false, true),
            &failed,
            Some(Claim::Document),
            None,
            Some((news, FetchIfAnyHeld)),
        ),
        (listed("a", true, true), &new, Some(Claim::Deleted), None, Some((None, Skip))),
        (
            Reason::Unlisted,
            &tagged("a"),
            Some(Claim::Deleted),
            Some(&TEMPLATE),
            Some((Some(Presence::Gone), Skip)),
        ),
        (Reason::Unlisted, &tagged("a"), Some(Claim::Unknown), None, Some((news, Skip))),
        (Reason::Unlisted, &new, Some(Claim::Unknown), None, None),
        (comment, &tagged("a"), None, None, Some((news, Fetch))),
        (Reason::Context, &new, None, None, Some((all, Skip))),
        (Reason::Redirect(1), &new, Some(Claim::Document), None, Some((all, Fetch))),
        (Reason::Redirect(1), &new, Some(Claim::Deleted), None, Some((Some(Presence::Gone), Skip))),
    ] {
        let case = format!("{reason:?} after {last:?}, told {claim:?}");
        assert_eq!(
            plan(reason, last, claim, stored).map(|it| (it.presence, it.comments)),
            expected,
            "{case}"
        );
    }
}

#[test]
fn only_a_template_s_redirects_within_its_space_are_followed() {
    let foreign = DocId { space: SigningKey::from_secret(&[2; 32]).principal(), ..id("/new") };
    for (reason, target, stored, next) in [
        (Reason::Unlisted, id("/new"), Some(&TEMPLATE), Some(1)),
        (Reason::Unlisted, id("/new"), None, None),
        (Reason::Unlisted, foreign, Some(&TEMPLATE), None),
        (Reason::Redirect(3), id("/new"), None, Some(4)),
        (Reason::Redirect(MAX_MOVES), id("/new"), None, None),
    ] {
        let plan = plan(reason, &LastVisit::default(), Some(Claim::Redirect(Some(target))), stored)
            .unwrap();
        assert_eq!(plan.follow.map(|job| job.reason), next.map(Reason::Redirect));
    }
}

#[test]
fn a_tag_is_kept_only_when_all_that_it_stands_for_is_held() {
    let failed = || Fetched {
        error: Some(FetchError::Gateway(GatewayError::TimedOut)),
        ..Fetched::default()
    };
    let unauthorised = Fetched { awaits_authority: true, ..Fetched::default() };
    let last = LastVisit { failures: 2, ..tagged("a") };
    for (reason, claim, fetched, tag, failures) in [
        (listed("b", false, false), None, Fetched::default(), Some("b"), 0),
        (listed("b", false, false), None, failed(), None, 3),
        (listed("b", false, false), None, unauthorised, None, 0),
        (listed("b", false, true), Some(Claim::Private), Fetched::default(), None, 0),
        (Reason::Context, None, Fetched::default(), Some("a"), 0),
        (Reason::Unlisted, Some(Claim::Document), Fetched::default(), None, 0),
    ] {
        let plan = plan(reason.clone(), &last, claim, None).unwrap();
        let next = Job { id: id("/crm"), reason }.record(&plan, &last, &fetched, NOW);
        assert_eq!((next.tag.as_ref().map(|tag| &*tag.0), next.failures), (tag, failures));
    }
}

#[test]
fn a_sweep_visits_what_differs_and_what_went_missing() {
    let withdrawn = |gateway: &str| DocumentSummary {
        withdrawal: Some(Withdrawal {
            cause: Cause::Deleted,
            gateway: Some(GatewayName(gateway.into())),
        }),
        ..TEMPLATE
    };
    let asked = |time| LastVisit { time: Some(time), ..LastVisit::default() };
    // What is stored, the last visit, and the tag in the listing.
    for (stored, last, tag, expected) in [
        (None, LastVisit::default(), Some("a"), Some(listed("a", false, false))),
        (Some(TEMPLATE), tagged("a"), Some("a"), None),
        (Some(TEMPLATE), tagged("a"), Some("b"), Some(listed("b", false, false))),
        (Some(TEMPLATE), tagged("a"), None, Some(Reason::Unlisted)),
        (Some(DocumentSummary::default()), tagged("a"), None, None),
        (Some(withdrawn("ours")), asked(NOW), None, None),
        (Some(withdrawn("ours")), asked(Timestamp(1)), None, Some(Reason::Unlisted)),
        (Some(withdrawn("ours")), asked(NOW), Some("a"), Some(listed("a", false, true))),
        (Some(withdrawn("former")), tagged("a"), Some("a"), Some(Reason::Doubt(None))),
    ] {
        let sweep = Sweep {
            scope: &Scope::default(),
            configured: &[GatewayName("ours".into())],
            stored: HashMap::from_iter(stored.map(|stored| (id("/crm"), stored))),
            last_visits: HashMap::from([(id("/crm"), last)]),
            takedowns: &Default::default(),
            documents_per_space: 10,
            now: NOW,
        };
        let hints = serde_json::from_str(r#"{"executor": "mcp"}"#).unwrap();
        let row = tag.map(|tag| Row {
            id: id("/crm"),
            version: None,
            hints,
            has_comments: false,
            tag: ChangeTag(tag.into()),
        });
        let jobs = sweep.jobs(Listing { rows: Vec::from_iter(row), ..Listing::default() });
        assert_eq!(
            Vec::from_iter(jobs.into_iter().map(|job| job.reason)),
            Vec::from_iter(expected)
        );
        let broken = Listing { error: Some(GatewayError::TimedOut), ..Listing::default() };
        assert_eq!(sweep.jobs(broken), [], "a listing that stops short misses nothing");
    }
}
