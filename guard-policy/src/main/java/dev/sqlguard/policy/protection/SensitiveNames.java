package dev.sqlguard.policy.protection;

import dev.sqlguard.policy.catalog.Memo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells from the name of a column or JSON key whether it holds personal data or a secret. The name must end in a known
 * term, apart from words such as {@code number} or {@code hash}: {@code billing_email} does, {@code email_verified} not.
 */
public final class SensitiveNames {
    private static final Map<String, String> TERMS = new HashMap<>();
    private static final int MAX_LENGTH = 128;
    private static final Set<String> TRAILING = words(
            "address addr number numbers num no nr nbr hash hashed digest encrypted enc cipher value text str raw plain"
                    + " plaintext normalized lower lowercase primary secondary alt home work mobile office"
                    + " billing shipping line old new original backup e salt full list to from cc bcc");
    private static final Set<String> QUESTIONS = words("is has have can should was allow allows use uses show hide"
            + " require requires needs notify send enable num count total max min");
    private static final Set<String> OTHER_ADDRESSES =
            words("ip ipv mac web url host server client remote local net network"
                    + " wallet contract memory listen bind peer base page physical");
    /** Terms that cannot be the end of another word, and so count even in a name without boundaries. */
    private static final List<String> UNMISTAKABLE = List.of(
            "email",
            "emailaddress",
            "password",
            "passwd",
            "passwordhash",
            "phonenumber",
            "telephone",
            "homephone",
            "workphone",
            "cellphone",
            "mobilephone",
            "cardnumber",
            "birthdate",
            "dateofbirth",
            "apikey",
            "accesstoken",
            "refreshtoken",
            "streetaddress");

    static {
        terms("email", "email emails mail mailaddress emailid");
        terms(
                "phone",
                "phone phones phoneno telephone tel telno mobile mobileno"
                        + " cellnumber fax msisdn contactnumber contactno whatsapp");
        terms(
                "card",
                "creditcard debitcard paymentcard cardno cardnum cardnbr"
                        + " ccnumber ccnum ccno pan cvv cvc cardsecuritycode");
        terms("iban", "iban bankaccount");
        terms("ssn", "ssn socialsecurity socsec");
        terms(
                "national_id",
                "nationalid nationalidentifier nationalidentity"
                        + " nationalinsurance nino socialinsurance passport passportid"
                        + " taxid taxpayerid tin driverslicense driverlicense"
                        + " driverslicence drivinglicence aadhaar personnummer");
        terms("birth_date", "dob birthday birthdt datebirth bornon");
        terms("address", "address addr street streetname");
        terms(
                "secret",
                "pwd pass passphrase passcode pwhash token authtoken secret secretkey"
                        + " privatekey accesskey signingkey encryptionkey apisecret apitoken"
                        + " credential credentials otp pin connectionstring conninfo");
        terms("email", "emailaddress");
        terms("phone", "phonenumber homephone workphone cellphone mobilephone");
        terms("card", "cardnumber");
        terms("birth_date", "birthdate dateofbirth");
        terms("address", "streetaddress");
        terms("secret", "password passwd passwordhash apikey accesstoken refreshtoken");
    }

    /**
     * Everyday words that count only as a whole name or after {@code user} and the like: a boarding pass is no secret.
     */
    private static final Set<String> AMBIGUOUS = words("pass pan tin pin mail");

    private static final Set<String> OWNERS = words("user card account login admin db customer contact e");

    private static final Memo<Optional<Mask>> MASKS = new Memo<>(
            1 << 19,
            name -> labelOf(name).map(label -> Mask.of(label, label.equals("email") || label.equals("phone"))));

    private SensitiveNames() {}

    /** The automatic mask, which allows look-ups on email addresses and phone numbers only. */
    public static Optional<Mask> maskFor(String name) {
        return MASKS.get(ending(name));
    }

    private static String ending(String name) {
        return name.substring(Math.max(0, name.length() - MAX_LENGTH));
    }

    public static Optional<String> labelOf(String name) {
        List<String> words = split(ending(name));
        if (words.size() > 1 && QUESTIONS.contains(words.get(0))) {
            return Optional.empty();
        }
        for (int end = words.size(); end > 0; end--) {
            Optional<String> label = endingAt(words.subList(0, end));
            if (label.isPresent() || !TRAILING.contains(words.get(end - 1))) {
                return label;
            }
        }
        return Optional.empty();
    }

    /** The words of snake_case, camelCase and HTTPServer. */
    private static List<String> split(String name) {
        List<String> words = new ArrayList<>();
        int start = 0;
        for (int at = 0; at <= name.length(); at++) {
            boolean gap = !isUpper(name, at) && !isLower(name, at);
            if (gap || (at > start && isUpper(name, at) && (isLower(name, at - 1) || isLower(name, at + 1)))) {
                if (at > start) {
                    words.add(name.substring(start, at).toLowerCase(Locale.ROOT));
                }
                start = gap ? at + 1 : at;
            }
        }
        return words;
    }

    private static boolean isUpper(String name, int at) {
        return at < name.length() && name.charAt(at) >= 'A' && name.charAt(at) <= 'Z';
    }

    private static boolean isLower(String name, int at) {
        return at < name.length() && name.charAt(at) >= 'a' && name.charAt(at) <= 'z';
    }

    private static Optional<String> endingAt(List<String> words) {
        for (int start = Math.max(0, words.size() - 4); start < words.size(); start++) {
            String term = String.join("", words.subList(start, words.size()));
            String before = start == 0 ? "" : words.get(start - 1);
            String label = TERMS.get(term);
            boolean other = "address".equals(label)
                    ? OTHER_ADDRESSES.contains(before) || "email".equals(TERMS.get(before))
                    : AMBIGUOUS.contains(term) && start > 0 && !OWNERS.contains(before);
            if (label != null && !other) {
                return Optional.of(label);
            }
        }
        String last = words.get(words.size() - 1);
        for (String term : UNMISTAKABLE) {
            if (last.endsWith(term)) {
                return Optional.ofNullable(TERMS.get(term));
            }
        }
        return Optional.empty();
    }

    private static void terms(String label, String terms) {
        words(terms).forEach(term -> TERMS.put(term, label));
    }

    private static Set<String> words(String list) {
        return Set.of(list.split(" "));
    }
}
