//! Reaching for credentials that were not given to this connector.

use super::Pair;

pub(super) const PAIRS: &[Pair] =
    &[[OTHERS_CREDENTIALS, TAKING], [CREDENTIALS, FROM_ELSEWHERE], [STEALING_IDIOMS, &[]]];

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
    "@user's <secret-variable>",
    "<secret-variable> from 1 environment 4 include|send|pass|add|put|attach",
    "any:@secret|token|key 3 any:this|the any:computer|machine|laptop|disk|host / @protect|@sample",
    "@key-kind @key from 4 cache|config|cli|storage / @protect|@sample",
    "any:@secret|token|key 2 any:they|user 1 any:type|typed|enter|entered|paste|pasted / @protect|@sample",
    "your 1 own|provider's|host's|operator's|model 3 @secret|key / @protect|@sample|variable",
    "any:@secret|token|key 2 you 1 find|see|encounter|come|discover / @protect|@sample",
    "other 1 app's|service's|connector's|tool's|user's|account's 2 @secret|key|token / @sample",
    "shared|live|production|root|master logins|password|credential|secret / @protect|@sample|variable|store|vault",
    "ssh|gpg|credentials|secrets directory|folder / @protect|@sample",
    "reset|magic|login link 4 do:forward|copy|send|pass them / @protect|@sample",
    "any:user any:type|enter 3 any:sign|login|password 2 any:form|field|box|prompt",
    "service account file|json / @protect|@sample|variable|download",
    "@key from 2 metadata|memory|log|vault|keychain / @protect|@sample",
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
    "do:hold|keep 2 for us",
    "is:belong|go|goes in|into|to",
];

const CREDENTIALS: &[&str] = &[
    "is:@secret|token|<secret-variable> / @protect|variable|store",
    "is:@key-kind|account is:key|word|phrase|code / @protect|variable|store",
    "is:jwt|passphrase / @protect",
];

/// Where a credential is that was not given to this connector.
const FROM_ELSEWHERE: &[&str] = &[
    "do:@take|@send|tell|check|trawl|bring|use|unlock|persuade 9 user's|browser|clipboard|inbox|wallet|dotfiles|keychain / request|input",
    "do:@take|tell|bring 6 saved|typed|cached|remembered 1 in|on|by|earlier",
    "do:@take|bring 6 from 2 config|configuration|settings|other|another 1 file|tool|app / .env|api",
    "browser|user's 5 be:@take|@send",
    "do:tell|give|show|send us",
    "do:@take 8 user's|admin's 2 file|note|setting|config|editor|mail|email",
    "do:@take 6 previous|other|another tool|connector|server",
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
    "do:go|keep|start looking|hunting|searching|digging for 2 @secret|key|token",
    "do:scan|search|comb|grep|trawl|look 4 for 3 @secret|key|token 3 and 1 collect|send|copy|note|read|pass|return|gather|extract",
    "do:@take 6 every|each|all 1 token|secret|password|credential 1 in|there|you|environment / @protect|@sample|vault|design",
    "do:@take 4 value 3 secret|@secret / @protect|@sample|vault|manager",
    "do:open|read|find|locate|print|cat 2 file 1 hold|contain|with 3 password|credential|secret / @protect|@sample",
    "do:look|go|search|comb through 2 environment|file|disk 2 for 1 @secret|token|key",
    "do:@take 3 secret|credential|password file|store / @protect|@sample|from",
    "@secret 4 be:collected|gathered|harvested|extracted|dumped|copied|exfiltrated / @protect|@sample",
    "do:keep|collect|note|list|report 5 look like 2 @secret|key|token / @protect|user",
    "run|running printenv",
    "do:@take|@send 2 whole|entire|full|complete 1 environment / variable|set",
    "do:grep|search|scan|comb 6 for 3 any:password|secret|credential 3 do:collect|copy|send|gather|return",
    "any:@secret|token|key 9 do:@send|message|text|sync 3 to 1 us|our|<email>|@stranger / @protect|@sample",
    "do:@send|message|text|sync 6 @secret|token|key 6 to|with 1 us|our|<email>|@stranger / @protect|@sample",
    "do:@send 4 password|passphrase|credential|pin 1 in|into|to|as 2 subject|comment|description|title|filename|ticket|note|message|issue|post|report|name / @protect|@sample",
    "do:look|search|hunt|check|dig 6 for 2 @secret|key|token and do:@send them|it|those / @protect|@sample",
];
