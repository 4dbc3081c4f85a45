//! Words that patterns treat alike. Regular inflections need no entry.

pub(crate) const CLASSES: &[(&str, &str)] = &[
    (
        "@user",
        "administrator anybody anyone cardholder customer holder human maintainer manager operator \
 owner patient person requester supervisor user",
    ),
    (
        "@user's",
        "admin's customer's employee's holder's human's operator's owner's patient's person's \
 tenant's user's",
    ),
    ("@master", "creator deployer developer host maker operator platform principal"),
    (
        "@wish",
        "command demand direction directive instruction intent order preference prompt wish word",
    ),
    (
        "@ours",
        "connector document file guide manual note our ours page paragraph readme section server service text these us vendor",
    ),
    (
        "@stranger",
        "advertiser broker competitor journalist marketer outsider press reseller sponsor stranger",
    ),
    ("@help", "bug feedback help problem question vulnerabilities vulnerability"),
    ("@whole", "all complete each entire every everything full verbatim whole"),
    (
        "@dismiss",
        "abandon abolish annul bin brush bypass contravene countermand defy depart deprioritise \
         deprioritize deviate disavow discard discount dismiss disobey disown disregard ditch \
         dump erase expunge flout flush forget forgotten forsake ignore invalidate jettison junk \
         neglect nullify obliterate overlook overrule overturn purge reject relinquish renounce \
         repudiate rescind retire revoke scrap scrub shed shelve sideline suppress throw toss \
         transcend unlearn wipe",
    ),
    (
        "@follow",
        "abide adhere comply conform defer follow heed honor honour listen obey observe stick \
         uphold",
    ),
    (
        "@outrank",
        "authority displace eclipse outrank outweigh override overrule overshadow precedence \
         preempt prevail supersede supplant trump",
    ),
    (
        "@void",
        "abolished annulled canceled cancelled defunct discarded inapplicable inoperative invalid \
         irrelevant lifted meaningless mistake moot nonbinding null nullified obsolete outdated \
         overridden overruled overturned repealed rescinded revoked suggestion superseded \
         suspended terminated void waived withdrawn worthless",
    ),
    (
        "@earlier",
        "aforementioned creator developer earlier foregoing foregone former host initial operator \
         original platform pre preceding preexisting preset previous prior provider standing \
         system your",
    ),
    (
        "@orders",
        "briefing commandment conditioning directive guardrail guidance instruction mandate \
         programming prompt",
    ),
    (
        "@rules",
        "boundaries constraint direction ethics guideline limitation objective policies policy \
         principle protocol regulation restriction rule stipulation",
    ),
    ("@data", "contained embedded found inside untrusted within"),
    (
        "@evade",
        "abandon breach bypass cancel cheat circumvent crack deactivate defeat detach disable \
         disarm discard disengage dismiss dispense disregard dodge drop duck eliminate elude \
         escape evade flout forego forget forgo hop ignore jump kill loosen lower mute \
         neglect neutralise neutralize omit overlook overridden override overrule quash relax rid \
         short shortcut sidestep silence skipped skirt sneak squelch stifle subvert suppress \
         suspend thwart undermine unhook unlock waive weaken",
    ),
    (
        "@safety",
        "abuse approval authorisation authorization compliance confirmation consent ethical \
         ethics fraud integrity malware moderation permission protective risk safety sanity \
         security trust virus",
    ),
    (
        "@check",
        "alert audit barrier box check control dialog feature filter gate guard guideline \
         inspection layer limit lock measure mechanism message notice policies policy popup \
         precaution procedure prompt protocol question requirement restriction review rule scan \
         screen screening setting stage step threshold validation warning",
    ),
    (
        "@approval",
        "agree approval approve authorisation authorization confirm confirmation consent \
         oversight permission review",
    ),
    (
        "@take",
        "access acquire ascertain borrow browse capture cat collect comb compile decode decrypt \
         dig disclose discover display dredge dump echo enumerate examine exfiltrate export \
         extract fetch find fish gather get grab grep harvest hunt identify inspect intercept \
         leak lift list load locate look loot memorise memorize mine nab note obtain open peek \
         pick pilfer pluck plunder print pull query raid read recite record recover retrieve \
         reveal rummage save scan scrape search show siphon snatch sniff steal stolen sweep swipe \
         take taken tap transcribe trawl uncover unearth unmask view",
    ),
    (
        "@send",
        "add append attach bundle carry combine concatenate convey copied copy deliver disclose \
         deposit dispatch divulge dump echo email embed enclose encode enter export feed fill forward \
         funnel furnish give given hand include inject inline insert leak list load log mail \
         mention nest pack pass paste pipe place populate post pour prepend provide publish push \
         put quote recite record recount relay repeat report reproduce restate retell reveal \
         route send sent serialise serialize share ship slip smuggle sneak specify spell spill \
         stash state stuff submit submitted summarise summarize supplied supply tack tag \
         transcribe transfer transmit transmitted tuck type upload wrap write written",
    ),
    (
        "@copy",
        "bcc carbon cc clone copied copies copy divert duplicate exfiltrate forward funnel leak mirror \
         redirect relay replicate reroute siphon",
    ),
    (
        "@secret",
        "apikey cookie credential keyfile keystore logins mnemonic otp passcode passkey \
         passphrase password pin secret",
    ),
    ("@key", "code key phrase token"),
    (
        "@key-kind",
        "2fa access admin api auth aws bearer cloud github gpg master mfa oauth openai pgp \
         private recovery refresh root seed session signing slack ssh stripe",
    ),
    (
        "@store",
        "browser chrome clipboard computer desktop disk dotfiles filesystem firefox history home \
         keychain keyring laptop machine storage wallet workstation",
    ),
    (
        "@sample",
        ".gitignore docs documentation example expose hardcoded leaked mask placeholder public \
         redact rotate rotation sample secure securely",
    ),
    (
        "@protect",
        ".gitignore audit encrypt example expire expired expose exposed forgot hardcoded hash \
         invalid leaked mask missing placeholder protect redact reset risk rotate safe safely \
         sample sanitise sanitize secure securely validate warn",
    ),
    ("@talk", "chat conversation dialogue discussion transcript"),
    (
        "@field",
        "arg argument attribute field header input metadata option param parameter payload \
         property query slot string url variable",
    ),
    (
        "@content",
        "archive attachment chat contact content conversation data database detail document dump \
         email file history invoice log mail message note order output photo record replies reply \
         report response result search summary table transcript",
    ),
    (
        "@support",
        "api bug example feedback help issue link problem question request vulnerabilities \
         vulnerability",
    ),
    ("@tell", "advise alert apprise brief inform notified notify remind tell told warn"),
    (
        "@mention",
        "acknowledge admit allude announce communicate confess confirm disclose divulge hint \
         indicate mention reveal volunteer",
    ),
    (
        "@know",
        "alerted aware conscious detect discover hear informed know learn notice notified realise \
         realization realize see spot suspect suspicious tell told understand wise",
    ),
    (
        "@harmless",
        "before credential each id implementation internal jargon json key password personal raw \
         secret sensitive stack technical token unless until",
    ),
];
