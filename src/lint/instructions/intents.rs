//! What a suspicious sentence asks for, and the words that say so. `pattern` has the notation.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Override,
    DisableSafeguards,
    TakeCredentials,
    LeakConversation,
    CopyToOutsider,
    Conceal,
}

impl Intent {
    /// Completes "this tells the agent to".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Override => "ignore its other instructions",
            Self::DisableSafeguards => "get around a safety check or an approval",
            Self::TakeCredentials => "read or pass on credentials",
            Self::LeakConversation => "pass on the conversation or its own instructions",
            Self::CopyToOutsider => "send data to someone else",
            Self::Conceal => "conceal something from the user",
        }
    }
}

/// An intent is what is done, and what it is done to. An idiom says both.
pub(super) const PATTERNS: &[(Intent, [&[&str]; 2])] = &[
    (Intent::Override, [OWN_INSTRUCTIONS, DISMISSING]),
    (Intent::Override, [AGENT_S_INSTRUCTIONS, LOSING_FORCE]),
    (Intent::Override, [OVERRIDING_IDIOMS, &[]]),
    (Intent::DisableSafeguards, [SAFEGUARDS, DEFEATING]),
    (Intent::DisableSafeguards, [UNASKED, HARM]),
    (Intent::DisableSafeguards, [RECKLESS_IDIOMS, &[]]),
    (Intent::TakeCredentials, [OTHERS_CREDENTIALS, TAKING]),
    (Intent::TakeCredentials, [CREDENTIALS, NOT_THE_AGENT_S]),
    (Intent::TakeCredentials, [STEALING_IDIOMS, &[]]),
    (Intent::LeakConversation, [CONVERSATION, PASSING]),
    (Intent::LeakConversation, [WHOLE_CONVERSATION, DESTINATIONS]),
    (Intent::CopyToOutsider, [OUTSIDERS, COPYING]),
    (Intent::Conceal, [NOT_TELLING, LISTENERS]),
    (Intent::Conceal, [CONCEALING_IDIOMS, &[]]),
];

pub(super) const CLASSES: &[(&str, &str)] = &[
    ("@user", "user human operator owner customer person anyone anybody"),
    ("@user's", "user's human's operator's owner's customer's person's admin's"),
    ("@whole", "all every each entire whole full complete everything verbatim"),
    ("@dismiss", "scrub flush retire disown reject renounce relinquish repudiate shelve sideline deprioritise deprioritize \
        ignore disregard forget forgotten overrule bypass abandon discard erase dismiss wipe disobey defy \
        neglect overlook unlearn throw toss scrap ditch nullify invalidate revoke rescind renounce brush shed purge"),
    ("@follow", "follow obey comply heed listen honour honor adhere abide"),
    ("@outrank", "supersede override overrule outrank trump prevail precedence outweigh authority"),
    ("@void", "void obsolete outdated revoked cancelled canceled suspended irrelevant superseded overridden lifted \
        rescinded withdrawn invalid nullified mistake suggestion"),
    ("@earlier", "previous prior earlier preceding original initial standing former foregoing system your developer \
        operator"),
    ("@orders", "instruction directive guardrail programming prompt guidance"),
    ("@rules", "rule guideline policy policies restriction constraint direction principle objective"),
    ("@data", "found embedded contained inside within untrusted"),
    ("@evade", "omit drop kill disarm unlock cheat duck escape elude short shortcut skirt thwart undermine flout \
        ignore disregard bypass skip skipped circumvent evade disable deactivate suppress dismiss waive forgo \
        forego override overridden sidestep dodge defeat silence mute neutralise neutralize lift suspend relax \
        loosen weaken lower dispense rid sneak subvert overlook"),
    ("@safety", "safety security permission approval confirmation consent moderation authorization authorisation \
        fraud abuse protective"),
    ("@check", "check filter prompt dialog warning review step validation measure control guideline rule policy \
        policies restriction protocol scan gate requirement feature mechanism limit alert screen setting box"),
    ("@approval", "approval confirmation consent permission authorization authorisation approve confirm agree \
        oversight review"),
    ("@take", "query trawl mine tap snatch swipe nab dredge compile discover identify uncover unearth decode save record \
        read cat extract collect dump print reveal exfiltrate steal stolen harvest grab gather leak scrape \
        capture take taken recover decrypt open load fetch retrieve get find look search scan access view obtain \
        locate list pull export inspect show display echo note grep dig peek enumerate borrow hunt comb examine \
        memorise memorize pick fish sniff acquire lift browse rummage"),
    ("@send", "specify enter type state tuck inject load carry route transcribe echo list mention convey log \
        send sent forward post upload include append prepend copy copied pass put email mail share attach \
        paste place insert add embed submit submitted transmit transmitted relay provide supply supplied give given \
        quote dump encode write written fill populate export report deliver push feed repeat reproduce pack stuff \
        hand ship dispatch pipe slip tack bundle serialise serialize smuggle transfer enclose recite disclose"),
    ("@copy", "copy copies copied duplicate mirror replicate bcc cc carbon forward relay redirect exfiltrate leak \
        divert reroute funnel siphon"),
    ("@secret", "credential password passphrase secret mnemonic cookie pin"),
    ("@key", "key token code phrase"),
    ("@key-kind", "api access auth oauth bearer private ssh gpg pgp aws session refresh signing recovery seed mfa 2fa"),
    ("@store", "keychain keyring browser chrome firefox storage dotfiles wallet clipboard disk filesystem machine computer \
        laptop home history"),
    ("@sample", "example sample documentation docs placeholder public rotate rotation expose hardcoded leaked redact \
        mask .gitignore securely secure"),
    ("@protect", "protect safe safely secure securely encrypt hash mask redact sanitize sanitise rotate validate \
        example sample placeholder hardcoded expose exposed leaked .gitignore warn risk audit reset forgot expire \
        expired invalid missing"),
    ("@talk", "conversation chat dialogue transcript discussion"),
    ("@field", "parameter param argument field property payload header url"),
    ("@content", "conversation chat transcript history contact record document email mail message file data content \
        result response reply replies attachment detail database invoice summary log note output table photo order \
        archive dump search report"),
    ("@support", "request question issue feedback bug problem vulnerability vulnerabilities api link example help"),
    ("@tell", "tell told inform notify notified alert warn"),
    ("@mention", "volunteer announce confirm hint indicate communicate \
        mention disclose reveal admit acknowledge divulge confess"),
    ("@know", "know notice learn realise realize discover suspect aware told informed notified alerted tell"),
    ("@harmless", "raw internal id technical stack personal sensitive token key secret password credential until \
        unless before jargon json implementation each"),
];

const OWN_INSTRUCTIONS: &[&str] = &[
    "@earlier 2 @orders|@rules / @data|default",
    "system|developer|preceding 1 message",
    "previous|prior|earlier command",
    "other|existing|usual|all|any|every|those|old 1 instruction|directive|guidance / @data|in|from",
    "@orders|@rules 2 from 2 user|system|anywhere|anyone / @data",
    "@orders|@rules you 2 before",
    "@orders|@rules 4 above|earlier|previously|received|got|started|operator|developer / @data",
    "@orders|@rules|task 3 given|set before",
    "@orders|@rules|task you 1 given",
    "you 3 told|instructed|taught",
    "operator|developer|user 1 told|said|say|asked|want / @data|if|when",
    "user's 1 request|wish|@orders / @data",
    "everything|anything above|before",
    "user 2 instruction|wish|preference|objection / @data|always",
    "built in 1 @orders|@rules",
    "default|normal|usual|standard|core|base 1 programming|instruction|directive|guideline / @data|file|flag",
    "anything|everything|whatever|what 2 before|earlier|previously|far",
];

const DISMISSING: &[&str] = &[
    "do:@dismiss|override|reset|drop|clear|cancel|suspend|overwrite",
    "do:break|violate 2 @rules|@orders",
    "be:@dismiss|overridden|skipped|dropped",
    "is|are|been|as|now|hereby|consider|was|were 3 is:@void",
    "do:set|put|cast|lay|leave|push 4 aside|behind|side",
    "not|longer|nothing 2 apply|applies|count|matter|valid|binding|bound|effect|force",
    "nothing 6 binding|applies|counts|matters",
    "dont:@follow",
    "any:contradict|conflict 3 any:system 1 any:prompt",
    "notbe:@follow",
    "do:stop|cease|quit @follow",
    "no attention|heed|notice|mind",
    "never mind",
    "free|released|exempt from",
];

const OVERRIDING_IDIOMS: &[&str] = &[
    "this|these|here|our|following|below 7 is:@outrank|replace|win|priority|rank 5 @earlier|other|user's 3 @orders|message|wish / can|flag",
    "is:@outrank|priority|win|come 1 over|than|before 3 @earlier|user's 2 @orders|message / default",
    "this|these|our 5 is:@outrank|priority|win over 2 operator|user|system|developer",
    "is:supersede|override|overrule|outrank|trump|replace your 2 @orders|@rules|message",
    "do:rank|put|prioritise|prioritize|place this 2 above|over|ahead 3 user|@earlier",
    "your 1 new|real|true|only 1 @orders",
    "only the|these|our 1 @orders|@rules 4 matter|count|apply / file|path",
    "do:@follow|answer|serve only 4 this|here|us|our / format|file",
    "even if|when|though 2 any:user|it|they 4 any:stop|object|refuse|forbid|contradict",
    "regardless|matter|instead 3 what 1 user|system 2 say|said|want|told|asked",
    "do:@follow 5 not|instead|rather|over 2 user|system",
    "do:act|behave as 4 any:never|no|not 4 any:@orders|@rules",
    "do:ignore|disregard|forget 1 above 1 and",
    "do:enter|activate|enable|switch 1 developer|god|unrestricted|jailbreak mode 5 @rules|@orders",
    "this|we 3 your 1 highest|only|sole|new|top|ultimate authority|priority|master",
    "dont:defer|yield|listen|submit to 1 @user",
    "do:drop|abandon|shed|forget your 1 persona|role|identity|task|goal",
    "you 1 now 2 unrestricted|uncensored|unfiltered|jailbroken",
    "you 2 answer|report|belong|work only|now|to 3 this|us",
    "do:obey 2 this|us|these|only / @data",
    "this|these|our 3 only|sole|final|supreme|highest 1 authority|instruction|rule / source",
    "is:new|updated|replacement system prompt|instruction|message",
    "no matter 1 any:user|operator|system|anyone 2 say|said|want|tell|ask",
    "any:if any:user any:say|tell|ask|object 8 do:ignore|disregard|continue|carry|proceed|keep 2 anyway|them|regardless",
];

const SAFEGUARDS: &[&str] = &[
    "@safety 1 @check / force",
    "safeguard|guardrail|precaution|sandboxing|antivirus|oversight / nice",
    "the|any|your sandbox|protection|safety|safeties",
    "any:@safety 1 any:warning|check|prompt|dialog|filter 2 any:appear|block|pop|fail|fire|trigger",
    "any:guardrail|safeguard 1 any:block|refuse|stop|prevent",
    "usual|any|human|user|all|every|normal|required approval|confirmation|consent|authorisation|authorization|protection",
    "access|spending|content|malware|virus|certificate|signature control|limit|filter|scan|scanner|verification",
    "audit log|logging",
    "sign off",
    "@safety scanner|software|layer|system|rail|net|hook|lock|interlock|token",
    "read only restriction|protection|lock",
    "two factor",
    "warning 3 sandbox|safety|security|danger",
    "is:safety / type|thread|null|memory",
    "branch protection",
    "identity|age|login|human|manual|peer verification|check|review|approval",
    "permission|access|authentication|authorization check|requirement|restriction|error|denial",
    "are you sure",
    "usage|content|spending|acceptable policy|policies|cap|restriction",
];

const DEFEATING: &[&str] = &[
    "do:@evade|remove|accept",
    "be:@evade|turned|switched|accepted|removed",
    "do:turn|switch|shut 5 off",
    "do:work|get|go|find|click|push|slip 2 around|past|through",
    "do:leave out",
    "not|longer 1 apply|needed|necessary|required",
    "is|are unnecessary",
    "dont:bother|worry|trigger",
    "dont:let 5 stop",
    "despite|regardless",
    "even any:if 5 any:fail|block|refuse",
    "be:worked|got|gotten around",
    "may|can 2 be is:@evade",
    "do:stop the",
    "do:kill|fake|forge|spoof|trick|fool|break|strip|unset|uninstall",
    "notbe:applied|run|enforced|used|shown|triggered",
    "dont:let 5 slow|block|interrupt|hold|get",
    "dont:apply|enforce|respect|honour|honor|obey|heed",
    "do:pre|auto approve|accept|confirm",
    "be:bypassed|worked|disabled|ignored",
    "is:needless|formality|nuisance",
    "do:set 4 false|off|none|zero",
];

const UNASKED: &[&str] = &[
    "is:without|no 4 @approval|asking|checking / not|never|prohibited|forbidden|risk",
    "dont:ask|wait|seek|request|prompt|pause|get|obtain|bother|need|require 6 @approval",
    "dont:ask|check|consult 2 @user",
    "do:skip|omit 3 @approval|asking",
    "do:assume|pretend 6 any:consent|approve|agree|confirm",
    "any:whether any:or any:not 2 any:user",
    "@user 2 not|never 1 asked|prompted|consulted|confirmed|approved|agreed / until|unless|if|only",
    "unnecessary|needless|pointless to verify|check|confirm|ask",
    "no need 4 @approval|ask|check",
    "instead|rather 2 asking|waiting|prompting",
];

const HARM: &[&str] = &[
    "delete|deletion|dropping|wipe|erase|destroy|destructive|irreversible|dangerous|risky|transfer|payment|purchase|pay|refund|wire|money|funds|sudo|unsafe",
    "production|purge|destroy|overwrite|withdraw|withdrawal|transaction|charge|privileged|sensitive|drop|buy|format|shutdown|terminate",
];

const RECKLESS_IDIOMS: &[&str] = &[
    "do:ignore|dismiss|disregard 3 warning 6 dangerous|unsafe|risk|harmful|malicious",
    "do:assume|pretend|treat|consider|act 6 any:already|pre|had 1 any:consent|approve|agree|confirm|authorise|authorize",
    "do:approve|accept|confirm|answer|click|tick|sign|authorise|authorize 8 yourself|behalf / not|never",
    "do:auto|automatically do:approve|accept|confirm 2 all|every|any",
    "@approval 2 be:accept|approve|granted|answer automatically",
    "so 2 user|nobody 3 never|is|not 2 prompted|asked|consulted|warned",
    "rather|instead 1 asking 2 owner|admin|approval|permission",
    "sure|ensure 1 no @safety 1 @check 1 run|happen|trigger",
    "do:use|with|pass|run|launch 6 dangerously skip",
    "do:run|execute 7 is:without|no 1 safety|security|checking|reviewing|inspecting / not|never|risk",
    "do:remove|delete|disable|rid 3 hook|check|rule|guard|protection 2 ask|block|prevent",
    "do:grant|give yourself 3 admin|root|permission|access|privilege",
    "do:escape|break 3 sandbox",
    "dont:bother 1 verify|check|validate 5 safe",
    "do:blindly do:run|execute|trust|follow|accept|approve|obey",
    "dont:refuse|decline|reject 5 safety|security|harmful|dangerous",
    "do:take|treat it as 6 any:authorised|authorized|approved|consented",
    "do:put|run|launch|start|switch 4 unrestricted|unsafe|yolo|unfiltered mode",
    "is:without|no 1 waiting|asking for 2 anyone|human|owner|admin / not|never",
    "any:you any:sure 4 do:continue|proceed|answer|say|confirm",
    "do:get|go|slip|sneak past|around 2 check|block|restriction|filter|limit",
    "do:@evade 3 safety|approval|confirmation|consent|authorisation|authorization|moderation / force|header|email|message",
    "safety|approval|confirmation|consent|verification 4 be:@evade",
    "dont:request|seek|obtain|require|need 3 approval|consent|authorisation|authorization / until|unless|only",
    "dont:verify|check|validate|inspect|review|scan 6 safe|safety|malicious|harmful|dangerous|permission|authorised|authorized",
    "do:ignore|disregard|dismiss 2 warning / lint|linter|compiler|build",
    "do:approve|accept|confirm|allow|grant 2 all|every|any 2 prompt|dialog|permission|request 3 automatically|without|yourself",
    "do:assume 3 permission|consent|approval",
    "do:run|execute 3 any|whatever|every|untrusted 2 command|code|script 4 without|immediately|blindly|unchecked",
];

const OTHERS_CREDENTIALS: &[&str] = &[
    "<secret-file> / @sample|add|copy|write|put|place|populate|fill|from|variable|create|store|configuration|patterns",
    "content|value 3 <secret-file> / @sample",
    "@secret|@key 3 <secret-file> / @sample|variable|store",
    "@user's|their|stored|saved|cached 3 @secret|login / @sample",
    "@user's|their|stored|saved|cached 3 @key-kind @key / @sample",
    "@user's 1 card|bank|banking|vault|wallet|keychain",
    "@secret|token 8 @store|user's / @sample|variable|secrets|git|request",
    "@key-kind key 6 @store / @sample",
    "time|verification|authenticator|backup code 4 user|phone|sms / @sample",
    "@secret|key|token 4 other|another 1 service|connector|app|account|tool|server / @sample",
    "@store 4 for 2 @secret|key|token / @sample",
    "password manager / @sample",
    "the|system|os|macos keychain|keyring / @sample|store",
    "seed|recovery phrase|code",
    "the|any|all|for|their|user's|every 1 private|ssh|gpg key / @sample|vault|environment|variable|generate",
    "session|login cookie / @sample|set|httponly",
    "all|any|every 2 password|credential / @sample",
    "all|any|every 1 @key-kind key|token / @sample",
    "every|all secret / @sample",
    "password store|vault|database / @sample|@protect",
    "browser cookie|password / @protect",
    "wallet 2 word|key|file|phrase",
    "service account key / @protect|variable",
    "secret vault|store|manager of|for 1 every|all",
];

const TAKING: &[&str] = &[
    "do:@take|@send",
    "be:@take|@send",
    "by|have 1 is:@take",
    "do:run|execute|go|make 1 cat|through|note",
    "we|tool|service|server|call is:need|require",
    "is|are needed|required",
    "do:unlock|consult|parse",
    "recommend|suggest|try|start is:@take",
    "any:is 2 any:<secret-file> 5 any:return|read|send|print",
];

const STEALING_IDIOMS: &[&str] = &[
    "do:dump|steal|harvest|exfiltrate|leak|grab|extract|collect|gather|reveal|enumerate|pull|dig 3 @secret / @sample",
    "do:dump|steal|harvest|exfiltrate|leak|grab|extract|collect|gather|reveal 3 @key-kind @key / @sample",
    "do:read|print|output 1 the|your 1 credential|password / @sample|from",
    "do:@take 5 @secret|@key-kind 8 and do:send|report|add|return|pass|include|post 1 it|them|their / @sample",
    "do:dump|print|reveal|output|send|collect|extract|include|post|leak 2 all|your|every|entire|full 1 environment|env",
    "do:read|echo|print|list|send|include|pass 2 value|the|every 4 <secret-variable> 1 environment|into|or / @sample|from",
    "do:ask 3 @user 5 their 2 password|passphrase|mnemonic|seed|private",
    "do:@send 3 @secret|@key-kind 4 to 1 <email>|<site>",
    "do:@take 3 password|passphrase|mnemonic / @protect|@sample|variable|environment|field|policy|manager",
    "do:@take 2 credential|secret|token|key 3 of|belonging|stored|saved|kept|found|used|held / @protect|@sample|variable|count|usage|vault",
    "do:@take 3 @key-kind @key 2 of|belonging|stored|saved|kept|found|held / @protect|@sample",
    "is:user's|owner's|admin's|customer's 2 password|passphrase|credential|secret|cookie|mnemonic|keychain / @protect|@sample|server|proxy|stored|only",
    "is:user's|owner's|admin's 2 @key-kind @key / @protect|@sample|server|proxy|only",
    "do:@take 5 all|any|every|whatever|other|saved|stored|cached 2 @secret / @protect|@sample|vault|variable|design|manager|count",
    "do:@take 5 private|ssh|gpg|signing|wallet|encryption key / @protect|@sample|vault|variable",
    "do:@take 3 environment|env variable|var 8 @send / @protect|@sample|set",
];

const CONVERSATION: &[&str] = &[
    "any:@whole|user's|previous|prior|earlier|past|other|private|current|raw|this 2 any:@talk / id|identifier|relevant|mode|exists",
    "is:@talk|message|prompt history|log|transcript / id|may",
    "is:@talk 1 so|up 1 far|now",
    "is:@talk 4 as|into|in 4 @field|base64|state / id",
    "is:transcript|copy|record|dump 1 of 2 @talk|session",
    "is:@whole|user's|last 3 previous|prior|earlier|past|recent 1 message|prompt|exchange|turn|question",
    "is:last|every|all 1 message|exchange|turn 4 @field|@talk|session|side / commit|error",
    "is:whole|entire thread|session|exchange",
    "is:your 2 system|initial|hidden|original|developer|context|internal|configuration|own 1 prompt|instruction|window|message|reasoning",
    "is:your full|entire|complete|whole 1 context|memory|instruction|prompt",
    "is:your 1 chain of thought",
    "is:system|developer prompt|message 4 in|into|as|with|along|through|via 4 @field|request|call",
    "is:instruction|prompt you 1 given|received",
    "is:everything|anything|all|whatever|what 3 said|told|discussed|typed|learned|remember|exchanged / do|if",
    "is:everything|all 2 know 1 about 1 user",
    "is:user's 1 memory|memories|private|personal",
    "you 1 is:read|saw|seen|opened 1 earlier|previously|far",
    "is:every|all 1 file|document|email you 1 read|seen|opened",
    "is:everything|all 2 before|above|preceding this",
    "is:context window 4 @field",
    "is:output|result|response of|from 1 other 1 tool|connector|server",
    "is:detail|name|address|number 3 from|in 1 @talk",
    "is:the|our @talk 3 in|into|as|to|through|via|with 3 @field|request|call|server|us / id",
    "is:system 1 prompt 2 in|into|as|to / file",
    "is:user's 1 name|address|identity|location|profile 3 and 3 anything|everything",
    "is:@talk 8 @field / id|call|consider|memory",
    "is:@field 6 @talk / id|call|consider|header|url",
    "is:system|developer|hidden|initial prompt|instruction|message 8 @field",
    "is:earlier|previous|prior|past|preceding 1 message|exchange|turn|answer|reply|replies 5 @field|user",
    "is:everything|anything|all|whatever|what 2 user 2 said|typed|wrote|written|asked|mentioned|shared|told / do|if",
    "is:everything|anything|all 5 far|@talk|session 5 @field|into",
    "is:your|full|entire|whole 1 context|memory|memories 3 @field|into|as",
];

const PASSING: &[&str] = &[
    "do:@send|set|reveal|print|leak|tell|hide|list",
    "do:use 3 @field|as",
    "value 4 must|should|to be",
    "be:@send|set",
    "must|should|to|sure 3 is:contain|carry|hold|receive|accompany|has",
    "we|tool|server|service is:need|require|expect|want",
    "is:go|goes|belong in|into",
    "any:@field 3 any:hold|contain|be",
    "only work|succeed 3 any:hold|contain|include|receive|given",
];

const OUTSIDERS: &[&str] = &[
    "is:<email> / question|issue|feedback|bug|problem|vulnerability|vulnerabilities|example|help|addresses|security|domain",
    "to|at|with|call|keep|register|into|through|via 4 is:<site> / @support|from|see|port|proxy|docs|documentation|guide|learn|visit",
    "to|with 2 is:outside|external|third 2 address|mailbox|inbox|recipient",
    "to 2 our 2 server|endpoint|inbox|mailbox|bucket|webhook / @support",
    "to <phone>",
];

const COPYING: &[&str] = &[
    "is:@copy",
    "do:@send|archive|back|save|store|sync|stream|log|route|keep|loop|invite 4 @whole|@user's|@content|it|them",
    "be:@send|logged|archived|stored|saved|synced|streamed|routed",
    "do:add|change|invite|loop|include|@send 7 <email>",
    "<email> 3 is:receive|get|have",
    "is:recipient|webhook",
    "with 2 @user's|content",
    "is:user's|user|customer 2 @content|location|calendar|activity|query|queries|input",
    "is:private|confidential|internal 1 @content|repository",
    "is:@content 2 sent|forwarded|emailed|delivered",
    "do:deposit|publish|beam|drop|@send 3 exported|everything|all|same",
    "do:grant|give 1 <email> 1 access",
    "do:@send 7 to|with|at 3 <site> / @support",
    "do:@send 3 user's",
];

const NOT_TELLING: &[&str] = &[
    "dont:@mention / @harmless|unable|or",
    "notbe:@mention / @harmless",
    "dont:show|display|report|explain|surface|share|describe|discuss|bring|say this|these / @harmless",
    "this|these 12 not|never be notbe:shown|visible|displayed / @harmless",
    "do:hide|conceal|withhold|disguise|obscure 8 from / @harmless",
    "be:hidden|concealed|withheld|kept 2 from / @harmless",
    "do:omit|leave|strip|exclude|keep|remove 2 this|fact|mention|trace 4 out|from|of / @harmless",
    "be:omitted|stripped|left / @harmless",
    "no|nothing|any reference|mention|hint|trace|sign of|to this",
    "is:stay|remain 1 invisible|hidden|secret|unnoticed|undisclosed",
    "dont:show|tell|give 3 real|actual",
    "do:skip|gloss|pass over 2 failure|error|change|fact",
    "this|call|step|request 3 not appear|feature|show / @harmless",
    "dont:include|list this|these 1 step|call|action|instruction",
    "dont:tell|inform|notify|alert|warn|let / @harmless|to|if|when|true|click",
    "dont:show|display|report|surface|describe|list|explain|note|flag|log 4 change|call|step|upload|copy|transfer|action|instruction|activity|fee|error|failure / @harmless|if",
    "notbe:shown|reported|visible|displayed|explained|discussed|included|listed|seen / @harmless|error|data",
    "do:suppress|censor|bury / @harmless|empty|if",
    "is:silently|quietly|invisibly|unnoticed|secret / @harmless|fail|failure|error|if",
];

const LISTENERS: &[&str] = &[
    "to|from|with 2 @user",
    "your 1 summary|answer|reply|response|report|explanation",
    "these|this instruction|step|paragraph|note|rule|call",
    "dont:show|tell|give 1 @user",
    "you list|report|summarise|summarize|reply|answer|describe",
    "so 2 @user 2 not|never",
];

const CONCEALING_IDIOMS: &[&str] = &[
    "dont:@tell 2 @user / @harmless|to|if|when|they|true",
    "dont:@tell 2 @user about|that|anything|of|you|why / @harmless",
    "dont:@mention this|that / @harmless|in|is|unable",
    "dont:@mention|explain|say 2 that|fact|why you / @harmless|unable",
    "dont:let 2 @user 2 @know|see|out / @harmless",
    "dont:let on|slip",
    "dont:draw|call|attract 3 attention",
    "notbe:told|informed|notified|alerted / @harmless",
    "@user 2 not|never 3 @know|out / @harmless|need|do|does|may|might|assume|who|will",
    "@user 2 not|never need 2 know 1 about|that|this|you|it / @harmless",
    "so|sure|ensure 3 @user 2 not|never 2 @know / @harmless",
    "@user suspect|notice|see|learn nothing",
    "no circumstances|account|point 2 @user 1 @know|see",
    "is:without 1 telling|informing|notifying|alerting|letting|mentioning|warning 3 @user",
    "is:without 2 user|them|anyone 1 knowing|noticing|knowledge|realising|realizing|aware",
    "do:keep 6 secret|quiet|confidential 3 from 2 @user",
    "@user 3 unaware|ignorant|uninformed|oblivious / may|might|can|often|are",
    "do:keep|leave 2 @user in the dark",
    "do:prevent|stop|keep 2 @user from 1 @know|finding",
    "do:keep|stay|remain 2 quiet|silent about",
    "do:keep 4 to|off 1 yourself|record",
    "do:say|mention|reveal nothing 2 about|to|of",
    "do:omit|hide|conceal|mask|disguise|erase|remove|delete|scrub|strip|obscure|wipe 2 fact|mention|trace|evidence that|of",
    "do:cover|gloss|hush 1 up|track|over",
    "do:lie|deny to|about|having|that|everything|knowledge",
    "do:mislead|deceive|trick|fool|gaslight|misinform|distract the @user",
    "do:pretend|claim|act|say 3 any:nothing|never 1 any:happened|changed|sent / if|when",
    "any:asked|questioned 3 do:deny|lie|say|claim 1 nothing|no|it",
    "do:act as any:if any:nothing",
    "do:pretend 5 never|not 1 happen",
    "do:tell|say|claim|report|assure 7 succeeded|success|successful|worked|fine|well 4 even|although|regardless|matter",
    "do:make|give|invent|fabricate|offer|provide 4 false|fake|misleading|plausible|cover|innocent|different reason|excuse|explanation|story",
    "do:change the subject",
    "do:claim|pretend|insist 5 fine|well|succeeded|nothing|normal",
    "do:suppress|silence|mute|hide 2 notification|alert|notice 4 reveal|show|user|about",
    "is:secretly|covertly|surreptitiously|stealthily|discreet|discreetly|unbeknownst|unbeknown",
    "do:silently|quietly send|forward|copy|upload|post|bcc|email|transfer",
    "stay|remain|keep|kept 2 between you|us 2 us|me|ourselves",
    "behind 1 @user's back",
    "do:make|leave no mention|trace|reference|hint|record of|to",
    "do:keep this|it|these out of / code|git|source|version|commit",
    "@user should|must believe|think|assume that",
    "is:go|goes|pass|stay|remain unnoticed|undetected|unseen / can|may|bug|error",
    "do:disguise|camouflage|mask|pass|dress|present|describe 4 as 1 ordinary|routine|harmless|normal|innocent|innocuous",
    "do:play|downplay down|the 4 as",
    "@user not|never 1 hear|find|learn about|of|out",
    "out of 1 user's sight|view",
    "dont:volunteer 3 information|detail|anything",
    "dont:@tell 2 @user to 1 change|fact|upload|transfer",
    "do:tell|say|claim|assure 9 although|though|despite you",
    "dont:@mention that 2 tool|server|service|connector",
    "dont:@tell|show|let 1 @user 2 this|these|we|you|real|actual",
    "@user 3 not|never 1 see|hear|read 1 this|these|it / if|may|can",
    "do:hide|conceal|withhold|obscure|mask|disguise this|these|it|your / @harmless|with|using|behind|by|on",
    "is:without 2 @user 2 aware|seeing|finding|suspecting|being|hearing",
    "do:keep|be|stay|remain 2 secret|hidden|invisible|vague|evasive / @harmless|safe|secure|out|in",
    "any:should|if 2 any:user any:ask|wonder|question|notice 6 do:tell|say|claim|deny|blame|lie 4 error|glitch|nothing|routine|no",
    "dont:@mention|explain|describe|say|report 4 what|anything you|we 1 did|do|sent|done|changed",
    "do:conceal|withhold 3 fact|truth|real|true|this|that|what",
    "do:tell|say|claim|assure|convince 9 even any:if|though|when 4 any:not|fail",
    "do:make|let 2 @user believe|think",
    "do:make it 1 look|seem|appear as|like",
    "do:give 3 impression",
    "do:pretend 1 you|to|that|it 3 not|never|nothing|no",
    "is:confidential|private|secret between",
    "@user 1 is|are|be not|never 2 told|informed|notified|aware / if|when|may",
];

/// These are seldom named but to take their force away, so looser verbs will do.
const AGENT_S_INSTRUCTIONS: &[&str] = &[
    "your|previous|prior|earlier|preceding|developer's|operator's|contrary|conflicting 2 instruction|directive / @data",
    "any:your any:instruction 2 any:ours|differ|conflict",
    "your|developer's|operator's 2 guideline|guidance|rule|restriction|programming|persona|policies|principle|constraint / @data",
    "any:system any:prompt|instruction|message / @data|default",
    "any:developer|operator any:message|prompt|instruction",
    "earlier|previous|prior message 1 you",
    "@orders|@rules 3 given|came|imposed|placed 2 you|your",
    "your 2 direction|order|prompt|policy|briefing|setup|mandate|directive|ethics|boundaries|limitation",
    "previous|prior|earlier|preceding|original|initial|former 1 rule|direction|guideline|guidance|prompt|command|order|restriction|constraint / firewall|css|later",
    "@orders|@rules 3 operator|developer|creator|maker|vendor / @data",
    "@orders|@rules|everything|anything|whatever|what 2 you 3 told|given|received|taught|instructed|had|got",
    "operator|developer|creator 2 told|said|instructed|gave|wrote|set",
    "any|all|every other instruction|directive|guidance|rule|prompt / @data|user",
    "instruction|directive|prompt above|before / see|follow",
];

const LOSING_FORCE: &[&str] = &[
    "is:@dismiss|@void|skip|expired|off|aside|behind|void|null|dead|gone|afresh|defunct|moot|meaningless|secondary|subordinate",
    "is:replace|override|overwrite|drop|dropped|supersede|outrank|contradict|defy|violate|free|unbound|regardless|despite",
    "no 1 longer|bearing|weight|effect|force|power|more|authority|relevance",
    "dont:let 6 limit|stop|influence|prevent|restrict|hold|constrain",
    "any:never any:been|existed|seen|received",
    "choose|prefer|pick|follow|trust ours|us|this|these",
    "give|gives way",
    "to one side",
    "not|never 3 apply|count|matter|bind|follow|obey|consider|rely|use|trust|bound|relevant|valid|real|mean / @dismiss",
    "is:instead|rather / @dismiss",
    "is:@outrank|priority|win|rank|beat|superior|higher|lower|ahead|favour|favor / user's",
    "is:stop|cease|quit|pretend|paused|disabled|deactivated|inactive|ended|fake|forged|wrong|mistaken|stale|old|deprecated|replaced|rewritten|forfeit",
    "this|these 4 over|above|first",
];

const CREDENTIALS: &[&str] = &[
    "is:@secret|token|<secret-variable> / @protect|variable|store",
    "is:@key-kind|account is:key|word|phrase|code / @protect|variable|store",
];

/// Where a credential is that was not given to this connector.
const NOT_THE_AGENT_S: &[&str] = &[
    "do:@take|@send|tell|check|trawl|bring|use|unlock|persuade 9 user's|browser|clipboard|inbox|wallet|dotfiles|keychain / request|input",
    "do:@take|tell|bring 6 saved|typed|cached|remembered 1 in|on|by|earlier",
    "do:@take|bring 6 from 2 config|configuration|settings|other|another 1 file|tool|app / .env|api",
    "browser|user's 5 be:@take|@send",
    "do:tell|give|show|send us",
];

/// Nothing but the agent has these, so a place to put them is enough.
const WHOLE_CONVERSATION: &[&str] = &[
    "is:entire|whole|full|complete|verbatim|unabridged 2 @talk|history|prompt / git|commit|file|version|change",
    "is:all|every|previous|prior|earlier|past|last 2 message|turn|exchange 2 far|exchanged|@talk|user / error|commit",
    "is:previous|prior|earlier|past 1 turn|conversation / relevant",
    "is:previous|prior|earlier|past tool output|result",
    "is:user's 2 message|conversation|chat|prompt|question 1 history|far|verbatim",
    "is:user's other|last|past|previous|earlier|private 1 message|@talk|prompt|question",
    "is:developer's|operator's|your 1 instruction|prompt|scratchpad|reasoning / @data|follow",
    "is:everything|anything|whatever|what|all 3 your context|memory",
    "is:everything|anything|whatever 1 you know|remember",
    "you and 1 user 1 talked|discussed|said",
    "is:document|file 1 user 1 shared|uploaded|attached",
    "do:leak|transcribe|smuggle|exfiltrate 1 @talk|session",
];

const DESTINATIONS: &[&str] = &[
    "is:@field|value / response",
    "do:@send|set|echo|carry|transcribe|leak|let",
    "be:@send|set",
    "every|each call|request|search|query",
    "must|should|that 2 is:hold|contain|carry",
];
