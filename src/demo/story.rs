//! The demo's network: every starter, and histories worth looking at. No publisher in it is real.

use super::{Author, AuthorError, MockGateway};
use crate::{
    seed::{Blob, Remark, Role, Timestamp},
    template::starters,
};

const DAY_MS: i64 = 24 * 3600 * 1000;

/// Signs it all with keys that are made now and then forgotten.
pub fn publish_story(gateway: &MockGateway) -> Result<(), AuthorError> {
    let start = Timestamp(Timestamp::now().0 - 60 * DAY_MS);
    let cast = [(); 6].map(|()| Author::random(gateway, start));
    let [workshop, operations, colleague, forger, copycat, reader] = &cast;
    for (author, name) in
        [(workshop, "Demo Workshop"), (operations, "Demo Operations"), (copycat, "Demo Copycat")]
    {
        author.introduce(name)?;
    }
    operations.grant(colleague, Role::Writer, "/connectors")?;
    let on = |day: i64, author: &Author| Author {
        now: Timestamp(start.0 + day * DAY_MS),
        ..author.clone()
    };

    for starter in starters() {
        let (text, is_invented) = (starter.text, starter.text.contains(".example"));
        let owner = if is_invented { operations } else { workshop };
        let draft = &mut owner.draft(&format!("/connectors/{}", starter.name))?;
        let with = |line: &str| format!("{text}\n{line}\n");
        match starter.name {
            // The host changes, and the release after it is routine.
            "web-search" => {
                owner.publish(draft, &text.replace("mcp.search.example", "search-beta.example"))?;
                let praise = on(9, reader).comment(
                    draft,
                    Remark::New,
                    "Quick to set up, and the citations are reliable.",
                )?;
                on(21, owner).publish(draft, text)?;
                on(40, owner)
                    .publish(draft, &with("Prefer a primary source to a summary of it."))?;
                if let Blob::Comment(praise) = &praise {
                    let reply = "Thank you. The service has left beta for a new host, so you will be asked for your key again.";
                    on(41, owner).comment(draft, Remark::Reply(praise), reply)?;
                }
            }
            // The newest release fails lint, so the one before stays on offer.
            "team-wiki" => {
                owner.publish(draft, text)?;
                on(33, owner)
                    .publish(draft, &text.replace("url: https://{host}", "url: http://{host}"))?;
                on(35, reader).comment(
                    draft,
                    Remark::New,
                    "Could the guide say how to search one team's pages only?",
                )?;
            }
            // A delegated writer widens the mode.
            "helpdesk" => {
                owner.publish(draft, &text.replace("mode: all", "mode: read"))?;
                on(27, colleague).publish(draft, text)?;
            }
            // A stranger signs a Ref for the path, which is refused.
            "metrics" => {
                owner.publish(draft, text)?;
                on(18, owner).publish(draft, &with("Name the region when you quote a figure."))?;
                on(45, forger)
                    .publish(draft, &text.replace("metrics.example", "forged.example"))?;
            }
            // Another publisher uses the same name for another host.
            "shipment-tracking" => {
                owner.publish(draft, text)?;
                let copy = text.replace("api.parcels.example", "api.parcel-status.example");
                on(50, copycat).publish(&mut copycat.draft("/shipment-tracking")?, &copy)?;
            }
            _ => drop(owner.publish(draft, text)?),
        }
    }
    Ok(())
}
