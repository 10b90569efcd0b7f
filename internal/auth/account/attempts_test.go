package account

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

const right = "the right password"

// door is an installation with the user Åsa, whose limits go by a clock that the test moves.
type door struct {
	t   *testing.T
	db  *store.DB
	asa User
	now time.Time
}

func newDoor(t *testing.T) *door {
	usual := hashParams
	hashParams.Memory, hashParams.Iterations = 8, 1
	t.Cleanup(func() { hashParams = usual })
	d := &door{t: t, db: storetest.Open(t), now: store.Now()}
	var err error
	if d.asa, err = New(d.db).AddUser(t.Context(), auth.System(), NewUser{Name: "Åsa", Role: auth.Designer, Password: right}); err != nil {
		t.Fatal(err)
	}
	return d
}

// replica shares only the database with any other.
func (d *door) replica() *Accounts {
	a := New(d.db)
	a.now = func() time.Time { return d.now }
	return a
}

func (d *door) guess(times int, from Client, name string, want fault.Kind) {
	d.t.Helper()
	for i := range times {
		if _, err := d.replica().SignIn(d.t.Context(), from, name, "wrong"); !fault.Is(err, want) {
			d.t.Fatalf("guess %d for %s from %s gave %v", i+1, name, from.Address, err)
		}
	}
}

func (d *door) enter(from Client) Admission {
	d.t.Helper()
	admission, err := d.replica().SignIn(d.t.Context(), from, "Åsa", right)
	if err != nil {
		d.t.Fatalf("from %s: %v", from.Address, err)
	}
	return admission
}

func address(n int) Client { return Client{Address: fmt.Sprint("192.0.2.", n)} }

func TestGuessingIsSlowed(t *testing.T) {
	d := newDoor(t)
	d.guess(9, address(1), "Åsa", fault.Invalid)
	d.enter(address(1))
	for _, name := range []string{"Åsa", "nobody"} {
		d.guess(10, address(1), name, fault.Invalid)
		if _, err := d.replica().SignIn(t.Context(), address(1), " "+name, right); !fault.Is(err, fault.TooOften) {
			t.Errorf("the eleventh attempt for %s gave %v", name, err)
		}
	}
	d.now = d.now.Add(time.Minute)
	d.guess(1, address(1), "Åsa", fault.Invalid)
	d.guess(1, address(1), "Åsa", fault.TooOften)

	link, err := d.replica().NewPasswordLink(t.Context(), auth.System(), d.asa.ID)
	if err == nil {
		_, err = d.replica().UsePasswordLink(t.Context(), link, right)
	}
	if err != nil {
		t.Fatal(err)
	}
	d.enter(address(1))
}

func TestStrangersDoNotLockAUserOut(t *testing.T) {
	d := newDoor(t)
	mark := d.enter(address(1)).Mark
	d.guess(10, address(2), "Åsa", fault.Invalid)
	for range 40 {
		d.now = d.now.Add(time.Minute)
		d.guess(1, address(2), "Åsa", fault.Invalid)
		d.guess(1, address(2), "Åsa", fault.TooOften)
	}
	d.enter(address(1))

	d.now = d.now.Add(time.Hour)
	for n := range 30 {
		d.guess(1, address(10+n), "Åsa", fault.Invalid)
	}
	d.guess(1, Client{Address: "192.0.2.1", Mark: "made up"}, "Åsa", fault.TooOften)
	d.enter(Client{Address: "192.0.2.10", Mark: mark})
	d.guess(10, Client{Mark: mark}, "Åsa", fault.Invalid)
	d.guess(1, Client{Mark: mark}, "Åsa", fault.TooOften)
	d.now = d.now.Add(30 * time.Second)
	d.enter(address(1))
}

func TestOneNetworkCannotTryEveryName(t *testing.T) {
	d := newDoor(t)
	rows := func() int {
		n, err := store.Value[int](t.Context(), d.db, `SELECT COUNT(*) FROM sign_in_attempts`)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	for n := range 70 {
		want := fault.Invalid
		if n >= 50 {
			want = fault.TooOften
		}
		d.guess(1, Client{Address: fmt.Sprintf("2001:db8::%d", n)}, fmt.Sprint("name\x00", n), want)
	}
	if n := rows(); n != 2*50+1 {
		t.Errorf("%d rows are kept", n)
	}
	d.enter(Client{Address: "2001:db8:1::1"})
	d.now = d.now.Add(10 * time.Minute)
	d.guess(1, address(1), "Åsa", fault.Invalid)
	if n := rows(); n != 3 {
		t.Errorf("later, %d rows are kept", n)
	}
}

func TestAttemptsThatComeTogether(t *testing.T) {
	accounts := newDoor(t).replica()
	for password, want := range map[string]struct {
		from        Client
		least, most int32
	}{right: {address(1), 40, 40}, "wrong": {address(2), 10, 11}} {
		var checked atomic.Int32
		var all sync.WaitGroup
		for range 40 {
			all.Go(func() {
				if _, err := accounts.SignIn(t.Context(), want.from, "Åsa", password); !fault.Is(err, fault.TooOften) {
					checked.Add(1)
				}
			})
		}
		all.Wait()
		if n := checked.Load(); n < want.least || n > want.most {
			t.Errorf("%q was checked %d times", password, n)
		}
	}
}
